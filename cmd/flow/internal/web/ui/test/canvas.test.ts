import assert from "node:assert/strict";
import { large, small, step, stepFile } from "./plans";
import { visit } from "./visit";

const api = stepFile("api");

visit("a dragged edge survives undo, redo and a reload, and changes one line of STEP.md", small, async (v) => {
  const before = v.rig.read(api);
  await v.connect("docs", "api");
  await v.edge("docs", "api").waitFor({ state: "attached" });
  await v.keys("Control+z");
  await v.edge("docs", "api").waitFor({ state: "detached" });
  await v.keys("Control+Shift+z");
  await v.page.reload();
  await v.edge("docs", "api").waitFor({ state: "attached" });
  assert.equal(v.rig.read(api), before);
  await v.commit();
  assert.equal(v.rig.read(api), before.replace("[schema]", "[schema, docs]"));
  assert.deepEqual(v.rig.flow(["log"]).revisions.map(({ author, message }) => [author, message])[0], [
    "sam",
    "connect docs to api",
  ]);
});

visit("a moved step stays where it was put, and makes no revision", small, async (v) => {
  const { revision } = v.rig.flow(["status"]);
  const place = () => v.node("docs").evaluate((node) => node.style.transform);
  const first = await place();
  await v.drag(v.node("docs"), { x: 1000, y: 300 });
  const moved = await place();
  assert.notEqual(moved, first);
  await v.page.reload();
  assert.equal(await place(), moved);
  assert.equal(await v.button("Review and commit").count(), 0);
  assert.equal(v.rig.flow(["status"]).revision, revision);
  await v.press("Put moved steps back");
  assert.equal(await place(), first);
});

visit("a cycle is shown on a node and cannot be committed, until it is made a loop", small, async (v) => {
  const schema = small[stepFile("schema")] ?? "";
  await (await v.openEditor("schema")).fill(schema.replace("serves", "needs: [api]\nserves"));
  await v.page.locator(".node-error").first().waitFor();
  await v.press("Review and commit");
  await v.sees("steps wait for each other", v.dialog());
  assert.ok(await v.button("Commit").isDisabled());
  await v.keys("Escape");
  await v.press("Read");

  await v.page.getByRole("region", { name: "Needs" }).getByRole("button", { name: "Open the edge with api" }).click();
  await v.press("Make it a loop");
  await v.keys("Enter");
  await v.sees("loop 0/3");
  await v.commit();
  assert.match(v.rig.read(api), /^loop: \{to: schema, max: 3\}$/m);
  assert.equal(v.rig.read(stepFile("schema")), schema);
});

visit("the keyboard alone adds a gate, connects, deletes and commits", small, async (v) => {
  const find = async (words: string) => {
    await v.keys("/");
    await v.page.keyboard.type(words);
    await v.keys("Enter");
  };
  await find("api");
  await v.keys("n");
  await v.page.keyboard.type("docs");
  await v.keys("Enter");
  await v.sees(/already|exists/, v.dialog());
  await v.page.keyboard.type(" 通过");
  await v.keys("Tab", "Tab", "ArrowRight", "ArrowRight", "Enter");
  await v.sees("AND", v.node("docs-通过"));
  await v.panel().getByRole("combobox", { name: "Add a need" }).pressSequentially("sch");
  await v.keys("Enter", "Escape");
  await v.node("docs").focus();
  await v.keys("Enter", "Delete");
  await v.sees("removed", v.node("docs"));
  await v.keys("Control+s");
  await v.dialog().locator("[type=submit]:enabled").waitFor();
  await v.keys("Enter");
  await v.sees("Committed");
  assert.equal(v.rig.read(stepFile("docs-通过")), "---\ngate: and\nneeds: [api, schema]\n---\n# docs 通过\n");
  assert.ok(!v.rig.has(stepFile("docs")));
});

const branching = {
  "WORKFLOW.md": "# Gates\n",
  ...step("test", "", "Test"),
  ...step("passed", "gate: if\nneeds: [{step: test, field: data.ok}]", "Passed?"),
  ...step("ship", "needs: [passed]", "Ship"),
  ...step("fix", "needs: [{step: passed, is: falsy}]", "Fix"),
};

visit("tried outputs resolve the gates, and write nothing", branching, async (v) => {
  const { revision } = v.rig.flow(["status"]);
  const states = (...names: string[]) => Promise.all(names.map((name) => v.page.getByRole("group", { name }).waitFor()));
  await v.sees("if false", v.edge("passed", "fix"));
  await v.press("Try outputs");
  await v.press("false");
  await states("Ship, skipped", "Fix, ready");
  await v.panel().getByRole("textbox").fill("[]");
  await states("Ship, ready", "Fix, skipped");
  await v.keys("Escape", "Escape");
  await states("Ship, waiting", "Fix, waiting");
  assert.equal(v.rig.flow(["status"]).revision, revision);
});

visit("a large plan is a silhouette from afar, and search and focus lead into it", large(400), async (v) => {
  const nodes = v.page.locator(".react-flow__node");
  await v.page.locator(".distant").waitFor({ state: "attached" });
  assert.equal(await nodes.count(), 0);
  await v.page.getByRole("combobox").fill("part-333");
  await v.keys("Enter");
  await v.node("part-333").waitFor();
  assert.ok((await nodes.count()) < 100);
  await v.node("part-333").dblclick();
  await v.sees(/of 400 steps, around part-333/);
  await v.page.getByRole("combobox", { name: "Find a step" }).fill("part-7");
  await v.keys("Enter");
  await v.sees(/around part-7$/);
});

const script = "<script>window.ran = true</script>";
const markup = `${script}\n\n<img src=x onerror="window.ran = true">\n\n[click](javascript:window.ran=true) ![picture](p.png) [API](../api/STEP.md)`;

visit(
  "scripts and javascript: links in a step stay text",
  { ...small, ...step("docs", "", `\\<b>Docs\n\n${markup}`) },
  async (v) => {
    await v.sees("<b>Docs", v.node("docs"));
    await v.node("docs").click();
    await v.sees(script, v.panel());
    await v
      .panel()
      .getByText("[click](javascript:window.ran=true)")
      .click({ position: { x: 12, y: 8 } });
    assert.equal(await v.panel().locator("script, img, a[href^=javascript]").count(), 0);
    assert.equal(await v.page.evaluate(() => "ran" in window), false);
    await v.panel().getByRole("link", { name: "API" }).click();
    await v.sees("Middle line.", v.panel());
  },
);

visit("code in a title is shown as code", { ...small, [stepFile("docs")]: "# Document `search`\n" }, async (v) => {
  await v.node("docs").click();
  await v.sees(/^search$/, v.node("docs").locator("strong code"));
  await v.sees(/^search$/, v.panel().locator("h2 code"));
});

visit(
  "a part has an edge to its parent, and deleting it removes the key",
  { ...small, ...step("auth", "parent: api", "Auth") },
  async (v) => {
    await v.sees("part of");
    await v.node("api").click();
    await v.page.getByRole("region", { name: "Needs" }).getByRole("button", { name: "Disconnect auth" }).click();
    await v.commit();
    assert.doesNotMatch(v.rig.read(stepFile("auth")), /parent/);
    assert.equal(v.rig.read(api), small[api]);
  },
);
