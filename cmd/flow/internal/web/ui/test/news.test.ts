import assert from "node:assert/strict";
import { approver, small, step, stepFile } from "./plans";
import { type Visit, visit } from "./visit";

const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const svg = `<svg xmlns="http://www.w3.org/2000/svg"><script>document.title = "ran"</script></svg>`;
const leave = `echo ${pixel} | base64 -d >"$FLOW_EVIDENCE/shot.png"`;
const region = (v: Visit, name: string) => v.page.getByRole("region", { name, exact: true });
const loaded = (v: Visit, within: string) =>
  v.page.waitForFunction(
    (css) => document.querySelector<HTMLImageElement>(`${css} img[alt="shot.png"]`)?.naturalWidth === 1,
    within,
  );

/** Nothing makes the page, or a part of it, scroll sideways. */
async function fits(v: Visit) {
  const wide = await v.page.evaluate(() =>
    [...document.querySelectorAll("html, .top, .page, .board, .split-list, .detail-body, .panel-body")]
      .filter((part) => part.scrollWidth > part.clientWidth)
      .map((part) => part.className),
  );
  assert.deepEqual(wide, []);
}

visit(
  "the morning opens first, keeps its news until it is read, and leads to each story",
  {
    "WORKFLOW.md": "# Blog\n",
    "VOICE.md": "- V1: I want to find my posts\n",
    "GOAL.md": "- R1: Posts can be found (V1).\n",
    "IMPLEMENTATION.md":
      "---\nrun: {judge: judge, planner: planner}\nroles:\n  planner: {run: cat >/dev/null}\n  implementer: {run: sh worker.sh}\n  reviewer: {run: sh reviewer.sh}\n  judge: {run: sh judge.sh}\n---\n",
    "reviewer.sh": approver,
    "worker.sh": `cat >/dev/null; touch search.txt; ${leave}
echo '${svg}' | tee "$FLOW_EVIDENCE/page.svg" >"$FLOW_EVIDENCE/false.png"
echo 'It searches titles.'; echo 'Doubts: Drafts may be found too.'`,
    "judge.sh": `cat >/dev/null; ${leave}; echo '{"requirements": [{"id": "R1", "met": false, "reason": "It takes a second."}]}'`,
    ...step("search", "serves: [R1]\ncheck: echo ok", "Search"),
    ...step("help", "", "Help"),
  },
  async (v) => {
    await v.node("search").waitFor(); // with no news, the canvas
    v.rig.flow(["ask", "Which words?", "--step", "help", "--as", "builder"]);
    await v.rig.start("run").ended;
    const flaky = JSON.stringify({ time: new Date(), kind: "flaky", step: "search", text: "It passed alone." });
    v.rig.write(".flow/run/journal.jsonl", `${v.rig.read(".flow/run/journal.jsonl")}${flaky}\n`);
    await v.page.goto(v.server.url.href);
    await v.sees("1 step was finished. 2 things need you.");
    await v.page.reload();
    await v.sees("It searches titles.", region(v, "Finished"));
    await loaded(v, ".finish");
    for (const text of ["It takes a second.", "Drafts may be found too.", /^checked$/, /^flaky$/])
      await v.sees(text, region(v, "Deserves a look"));
    await v.sees("$0.05", region(v, "Cost"));

    await region(v, "Finished").getByRole("button", { name: "Search" }).click();
    for (const name of ["page.svg", "false.png"]) {
      await v.panel().getByRole("button", { name }).click();
      await v.sees(svg, v.dialog());
      await v.keys("Escape");
    }
    assert.notEqual(await v.page.title(), "ran");

    await v.sees("R1 was rejected", region(v, "Needs you"));
    await v.press("R1");
    await v.sees("I want to find my posts", region(v, "Your words"));
    await v.sees("Search", region(v, "Its steps"));
    await v.sees("It takes a second.", region(v, "The verdict"));
    await loaded(v, ".panel");
    await v.press("Accept it");
    assert.ok(await v.button("Accept it").isDisabled());
    await v.dialog().getByRole("textbox").fill("A second will do.");
    await v.page.getByLabel("I overrule this verdict").check();
    await v.press("Accept it");
    await v.dialog().waitFor({ state: "detached" });
    await v.sees("A second will do.", region(v, "The verdict"));
    await v.sees("1 of 1 requirement met");
    await v.sees("1 thing needs you.");

    await v.page.setViewportSize({ width: 390, height: 800 });
    await fits(v);
    await v.press("Close");
    await fits(v);
    await region(v, "Needs you").getByRole("button", { name: "Help" }).click();
    await v.sees("Which words?", region(v, "builder asks"));
    await v.panel().getByLabel("Your answer").fill("Plain ones.");
    await v.panel().getByRole("button", { name: "Answer", exact: true }).last().click();
    await region(v, "builder asks").waitFor({ state: "detached" });
    await v.press("Close");
    await v.sees("Nothing waits for you");
    await v.sees("1 step is ready.");
    await v.sees("When the last one ended:");
    assert.match(v.rig.read("PROGRESS.md"), /Plain ones\./);

    // What arrives between the look and the click is not marked unseen.
    const decide = () => v.rig.flow(["note", "Use one index.", "--kind", "decision", "--as", "builder"]);
    await v.page.route(
      (url) => url.pathname === "/api/news" && !url.searchParams.has("since"),
      (route) => (decide(), route.continue()),
      { times: 1 },
    );
    await v.press("Mark as read");
    await v.sees("the news has changed");
    await v.sees("Use one index.", region(v, "The agents decided"));
    await v.press("Mark as read");
    await v.press("I have read it again");
    await v.sees("You are up to date.");
    await v.press("A day");
    await v.sees("It searches titles.");
    await v.page.goto(v.server.url.href);
    await v.node("search").waitFor();
  },
);

visit(
  "changed tests and an outvoted reviewer deserve a look",
  {
    "WORKFLOW.md": "# Blog\n",
    "IMPLEMENTATION.md":
      "---\nreview: {by: [a, b, critic], need: majority}\nroles: {implementer: sh worker.sh, a: sh reviewer.sh, b: sh reviewer.sh, critic: sh critic.sh}\n---\n",
    "reviewer.sh": approver,
    "critic.sh": `cat >/dev/null; echo '{"verdict": "reject", "reason": "It is <b>slow</b>."}'`,
    "greeting.txt": "Hi\n",
    "greeting_test.sh": "grep Hi greeting.txt\n",
    "worker.sh": "cat >/dev/null; echo Hello >greeting.txt; echo 'grep Hello greeting.txt' >greeting_test.sh",
    ...step("greet", "check: sh greeting_test.sh", "Greet"),
  },
  async (v) => {
    await v.rig.start("run").ended;
    await v.press("Morning");
    const row = (kind: string) => region(v, "Deserves a look").locator(".item", { has: v.page.getByText(kind, { exact: true }) });
    await v.sees("critic: It is <b>slow</b>.", row("outvoted"));
    await v.sees(/old/, row("tests changed"));
    await row("tests changed").getByRole("button", { name: "Greet" }).click();
    await v.sees("greeting_test.sh", v.panel());
  },
);

visit(
  "a person does their steps and boxes, and records decisions and wishes",
  {
    "WORKFLOW.md": "# Blog\n",
    ...step("domain", "role: person", "Buy the domain"),
    ...step("cheap", "gate: if\nneeds: [domain]", "Cheap?"),
    ...step("logo", "check: echo ok", "Logo\n\n- [x] It is an SVG\n- [ ] (person) It looks right"),
    ...step("font", "check: echo ok", "Font\n\n- [ ] (person) It reads well"),
    ...step("mail", "role: person", "Mail\n\n- [ ] Ask the printer\n- [ ] Pay"),
  },
  async (v) => {
    for (const id of ["logo", "font"]) v.rig.flow(["done", id, "--as", "builder"]);
    const item = (title: string) => region(v, "Needs you").locator(".item", { hasText: title });
    const tick = (box: string) => v.page.getByRole("group", { name: box }).last().getByRole("button", { name: "Tick" });
    await v.sees("4 things need you.");

    await tick("It looks right").dblclick();
    await v.sees("Logo", region(v, "Finished"));
    await item("Font").getByRole("button", { name: "Send it back" }).click();
    await v.dialog().getByRole("textbox").fill("Too thin.");
    await v.press("Send it back");
    await item("Font").waitFor({ state: "detached" });
    assert.doesNotMatch(v.rig.read(stepFile("font")), /status: done|\[x\]/);

    await v.press("I have done it");
    await v.page.getByLabel("Its output, as JSON").fill("true");
    await v.page.reload();
    await v.press("I have done it");
    await v.sees("Buy the domain", region(v, "Finished"));

    // Box 1 becomes another box while the click is on its way.
    await item("Mail").getByRole("button", { name: "Mail" }).click();
    await region(v, "Your part").waitFor();
    await v.page.route(
      "**/api/tick*",
      (route) => (v.rig.replace(stepFile("mail"), "- [ ] Ask", "- [ ] Sign\n- [ ] Ask"), route.continue()),
      { times: 1 },
    );
    await tick("Ask the printer").click();
    await v.sees("mail has changed since it was shown");
    assert.doesNotMatch(v.rig.read(stepFile("mail")), /\[x\]/);
    await region(v, "Your part").getByRole("button", { name: "I have read it again" }).click();
    for (const box of ["Sign", "Ask the printer", "Pay"]) {
      await tick(box).click();
      await tick(box).waitFor({ state: "detached" });
    }
    await v.sees("Mail", region(v, "Finished"));

    await v.press("Record a decision");
    await v.dialog().getByRole("textbox").fill("Post on *Mondays*.");
    await v.press("Record");
    await v.sees("Post on *Mondays*.", region(v, "Decisions"));
    await v.dialog().waitFor({ state: "detached" });
    await v.press("Tell the agents");
    await v.dialog().getByRole("textbox").fill("It has to work offline");
    await v.page.reload();
    await v.press("Tell the agents");
    await v.press("A wish");
    await v.press("Record");
    await v.dialog().waitFor({ state: "detached" });
    assert.match(v.rig.read("VOICE.md"), /It has to work offline/);
    assert.match(v.rig.read("PROGRESS.md"), /Too thin\./);
  },
);

visit(
  "what a run on a branch asks is answered on that branch",
  {
    "WORKFLOW.md": "# Blog\n",
    "IMPLEMENTATION.md": "---\nroles:\n  implementer: {run: sh worker.sh}\n  reviewer: {run: sh reviewer.sh}\n---\n",
    "reviewer.sh": approver,
    "worker.sh": "cat >/dev/null; flow ask 'Which words?' --step help",
    ...step("help", "", "Help"),
  },
  async (v) => {
    await v.rig.start("run", "--branch", "night").ended;
    await v.press("Morning");
    await v.sees("Which words?", region(v, "Needs you"));
    await v.press("Open the plan on the branch");
    await v.sees("night", v.page.locator(".top"));
    await v.page.getByLabel("Your answer").fill("Plain ones.");
    await v.press("Answer");
    await v.sees("Nothing waits for you");
    await v.page.goBack();
    await v.sees("The last run worked on the branch night");
    await v.sees("Nothing waits for you");
    assert.ok(!v.rig.has("PROGRESS.md"));
  },
);

visit("every view fits a phone, and a narrow inbox names its authors", small, async (v) => {
  v.rig.flow(["done", "schema"]);
  const draft = v.rig.propose("Check less", stepFile("api"), "echo api is sound", "true");
  await v.page.setViewportSize({ width: 900, height: 800 });
  await v.press("Morning");
  await v.press("Review");
  await v.sees(draft);
  const author = v.page.locator(".split-row").getByText("builder");
  assert.ok(await author.evaluate((name) => name.clientWidth > 0 && name.scrollWidth <= name.clientWidth));
  await v.page.setViewportSize({ width: 390, height: 800 });
  const approve = await v.button("Approve and commit").boundingBox();
  assert.ok(approve && approve.x + approve.width <= 390 && approve.y + approve.height <= 800);
  await fits(v);
  await v.press("Show the list (1)");
  await fits(v);
  await author.click();
  await v.sees(draft);
  for (const [view, text] of [
    ["Morning", "Check less"],
    ["Board", "Schema"],
    ["History", "finish schema"],
    ["Coverage", "Posts are stored."],
  ] as const) {
    await v.press(view);
    await v.sees(text);
    await fits(v);
  }
  const text = await v.page.getByText("Posts are stored.").boundingBox();
  assert.ok(text && text.width > 300);
});
