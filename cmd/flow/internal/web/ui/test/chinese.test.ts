import assert from "node:assert/strict";
import { small, step, stepFile } from "./plans";
import { type Visit, visit } from "./visit";

// All that people and agents write here is Chinese, save this, which is also one of the engine's sentences.
const theirs = "it has no check";

const agent = `cat >/dev/null
[ $FLOW_TASK = work ] && date +%N >"$FLOW_STEP.txt"
case $FLOW_TASK-$FLOW_STEP in
work-*) echo '做好了。'; echo 'Doubts: ${theirs}' ;;
review-排序) echo '{"verdict": "reject", "reason": "${theirs}"}' ;;
review-*) echo '{"verdict": "approve", "reason": "可以。"}' ;;
judge-*) echo '{"requirements": [{"id": "R1", "met": false, "reason": "${theirs}"}]}' ;;
esac`;

const roles = ["implementer", "reviewer", "judge"].map((name) => `  ${name}: {run: sh agent.sh}\n`).join("");

/** No two English words stand side by side, outside code, diffs and logs. */
async function noEnglish(v: Visit, ...expected: (string | RegExp)[]) {
  for (const text of expected) await v.sees(text);
  const shown = await v.page.evaluate(() => {
    const body = document.body.cloneNode(true) as HTMLElement;
    for (const code of body.querySelectorAll("code, pre, textarea, .log, .diff, noscript, .react-flow__attribution"))
      code.remove();
    const walker = document.createTreeWalker(body, NodeFilter.SHOW_TEXT);
    const texts = [...body.querySelectorAll("[title]")].map((element) => element.getAttribute("title"));
    while (walker.nextNode()) texts.push(walker.currentNode.textContent);
    return texts;
  });
  const english = shown.filter((text) => /[a-z]{2}[,:;]? [a-z]{2}/i.test(text?.replaceAll(theirs, "") ?? ""));
  assert.deepEqual(english, []);
}

visit(
  "in Chinese, no English of the engine's is left in any view, and others' words are untouched",
  {
    "WORKFLOW.md": "# 博客\n",
    "GOAL.md": "- R1: 文章能搜到。\n- R2: 结果有顺序。\n- R3: 有帮助页。\n",
    "IMPLEMENTATION.md": `---\nrun: {judge: judge, rounds: 1}\nroles:\n${roles}---\n`,
    "agent.sh": agent,
    ...step("搜索", "serves: [R1]\ncheck: 'true'", "搜索"),
    ...step("排序", "serves: [R2]\ncheck: test -f 排序.txt", "排序"),
    ...step("索引", "serves: [R2]\ncheck: 'false'", "索引"),
    ...step("发布", "needs: [排序, 索引]", "发布"),
    ...step("样式", "role: person", "样式"),
  },
  async (v) => {
    await v.rig.start("run").ended;
    await v.page.goto(v.server.url.href);
    await noEnglish(v, "没有这项工作，它的检查也能通过", /经过 1 轮仍未完成/, theirs);
    await v.press("索引.log");
    await v.sees("索引$ false", v.dialog());
    await v.keys("Escape");
    await v.press("运行");
    await noEnglish(v, `reviewer: ${theirs}`, `R1: ${theirs}`, /以状态码 1 退出/, /还剩 4 个步骤/);
    await v.press("看板");
    await noEnglish(v, /还在等人回答/);
    await v.press("需求覆盖");
    await noEnglish(v, "文章能搜到。");
    await v.press("历史");
    await noEnglish(v, "完成 搜索");

    await v.press("画布");
    await v.node("发布").click();
    await noEnglish(v, "正在等待 排序、索引");
    await v.node("搜索").click();
    await v.press("工作");
    await noEnglish(v, /由 implementer 在第 1 轮完成/);
    v.rig.write("搜索.txt", "我改过了");
    await v.press("撤销此步骤");
    await v.dialog().getByRole("button", { name: "撤销此步骤" }).click();
    await noEnglish(v, "撤销 搜索 会覆盖你未提交的");
    await v.keys("Escape");
    await v.press("证明");
    await noEnglish(v, /证据等级为“已检查”/);

    v.rig.propose("不再检查", stepFile("索引"), "serves: [R2]\ncheck: 'false'", "needs: [搜索]");
    await v.page.getByRole("navigation").getByRole("button", { name: "收件箱" }).click();
    await v.page.getByText("不再检查").first().click();
    await noEnglish(v, '索引 失去检查 "false"', "索引 不再对应需求 R2", "索引 现在依赖 搜索");
    await v.keys("j");
    await noEnglish(v, "接下来怎么办？");

    v.rig.replace(stepFile("发布"), "[排序, 索引]", "[排序, 没有]");
    await v.press("画布");
    await v.press("1 个错误");
    await noEnglish(v, '"没有" 不是步骤', "没有步骤对应 R3");
  },
  { locale: "zh-CN" },
);

visit("advice leads to the page's own controls, and a command that it lacks is code", small, async (v) => {
  v.rig.replace(stepFile("api"), "[schema]", "[storage]");
  v.rig.replace(stepFile("schema"), "serves:", "status: done\nserves:");
  await v.page.getByRole("button", { name: /\d errors/ }).click();
  await v.sees("create it with Add a step, or remove it from here", v.panel());
  await v.sees("flow done schema", v.panel().locator("code"));
  await v.node("api").click();
  await v.page.getByRole("region", { name: "Why" }).getByRole("button", { name: "Problems" }).click();
  await v.sees('"storage" is not a step', v.panel());
});
