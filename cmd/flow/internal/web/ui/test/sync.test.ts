import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import type { Route } from "playwright-core";
import { small, stepFile } from "./plans";
import { visit } from "./visit";

const api = stepFile("api");

visit(
  "an outside edit arrives, keeps the selection and what was typed, and the draft is rebased",
  { ...small, [api]: small[api]?.replaceAll("\n", "\r\n") ?? "" },
  async (v) => {
    const editor = await v.openEditor("api");
    await editor.press("Control+End");
    await v.page.keyboard.type("Typed here.");
    await v.sees("changed", v.node("api"));
    v.rig.replace(api, "# API", "# Public API");
    const saved = v.rig.read(api);
    await v.sees("Public API", v.node("api"));
    await v.page.keyboard.type(" And more.");
    assert.match((await v.node("api").getAttribute("class")) ?? "", /selected/);
    await v.sees("The plan has moved");
    await v.press("Review and commit");
    assert.ok(await v.button("Commit").isDisabled());
    await v.dialog().getByText("See what moved").click();
    await v.sees("# Public API", v.dialog().locator("details"));
    await v.press("Rebase");
    await v.press("Commit");
    await v.sees("Committed");
    assert.equal(v.rig.read(api), `${saved}Typed here. And more.`);
  },
);

visit("a save of the line being edited is a conflict that the person settles", small, async (v) => {
  const editor = await v.openEditor("api");
  const mine = v.rig.read(api).replace("Middle", "My");
  await editor.fill(mine);
  await v.sees("changed", v.node("api"));
  v.rig.replace(api, "Middle", "Their");
  await v.sees("other changes to the same lines");
  assert.equal(await editor.inputValue(), mine);
  await v.press("Keep my text");
  await v.button("Keep my text").waitFor({ state: "detached" });
  await v.commit();
  assert.equal(v.rig.read(api), mine);
});

visit("a broken file keeps its last good graph, with the error shown", small, async (v) => {
  await v.edge("schema", "api").waitFor({ state: "attached" });
  v.rig.write(api, "---\nneeds: [sch\n# AP");
  await v.node("api").locator(".node-error").waitFor();
  assert.equal(await v.edge("schema", "api").count(), 1);
  await v.press("1 error");
  await v.sees(`${api}:`, v.panel());
  v.rig.write(api, "# Mended\n");
  await v.sees("Mended", v.node("api"));
  await v.button("1 error").waitFor({ state: "detached" });
  assert.equal(await v.edge("schema", "api").count(), 0);
});

visit("a lost connection is shown, and recovers with the draft intact", small, async (v) => {
  await v.connect("docs", "api");
  await v.sees("1 edit");

  // Going offline leaves an open stream alone, so the tab is made to open a new one.
  await v.page.context().setOffline(true);
  await v.page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
  await v.sees("Connection lost");
  v.rig.replace(stepFile("schema"), "# Schema", "# Tables");
  await v.page.context().setOffline(false);
  await v.sees("Tables", v.node("schema"));
  assert.equal(await v.page.getByText("Connection lost").count(), 0);

  await v.server.stop();
  await v.sees("Connection lost");
  const { url } = await v.rig.serve("--addr", v.server.url.host);
  await v.sees("The server was restarted");
  const reloaded = v.page.waitForEvent("load");
  await (await v.page.context().newPage()).goto(url.href);
  await reloaded;
  await v.edge("docs", "api").waitFor({ state: "attached" });
  assert.ok(!v.page.url().includes("token"));
});

visit("the board, coverage, proof and history follow the work, and a revision is reverted", small, async (v) => {
  const region = (name: string) => v.page.getByRole("region", { name, exact: true });
  await v.press("Board");
  await v.sees("API", region("waiting"));
  v.rig.flow(["claim", "schema", "--as", "builder"]);
  await v.sees("builder", region("doing"));
  v.rig.flow(["done", "schema", "--as", "builder"]);
  await region("done").getByText("Schema").first().click();
  await v.press("Proof");
  await v.sees("checked", region("done"));
  await v.sees("Finished by builder");
  await v.sees("To have it proven");
  await v.sees("schema is sound", region("Last check log"));
  await v.press("Coverage");
  await v.sees("1 of 2 requirements met");
  await v.sees("unserved", region("R2"));
  await v.press("History");
  await v.sees("status: done");
  await v.keys("j");
  await v.press("Revert to this");
  await v.sees("status: done", v.dialog().locator("del"));
  assert.ok(await v.button("Revert").isDisabled());
  await v.page.getByLabel("I mean to undo 1 later revision").check();
  await v.press("Revert");
  await v.sees("Reverted");
  assert.equal(v.rig.read(stepFile("schema")), small[stepFile("schema")]);
});

visit(
  "each plan has its own draft, and the language and theme are kept",
  { ...small, "manual/WORKFLOW.md": "# 手册\n" },
  async (v) => {
    const switchTo = async (name: string) => {
      await v.press("切换计划");
      await v.page.getByRole("menuitem", { name }).click();
    };
    await v.connect("docs", "api");
    await v.sees("1 处修改");
    await v.press("主题");
    await v.keys("ArrowUp", "Enter");
    assert.equal(await v.page.getByRole("menu").count(), 0);
    await switchTo("manual");
    await v.sees("还没有步骤");
    assert.equal(await v.page.getByText("1 处修改").count(), 0);
    assert.equal(await v.page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(17, 19, 24)");
    await switchTo("project/");
    await v.sees("1 处修改");
    await v.press("语言");
    await v.keys("Enter");
    await v.sees("1 edit");
  },
  { locale: "zh-CN" },
);

visit("what is typed while a commit is under way stays in the draft", small, async (v) => {
  const editor = await v.openEditor("api");
  const sent = `${v.rig.read(api)}Sent.`;
  await editor.fill(sent);
  const held = new Promise<Route>((resolve) => void v.page.route("**/commit?*", resolve, { times: 1 }));
  await v.press("Review and commit");
  await v.press("Commit");
  const request = await held;
  await v.keys("Escape");
  await editor.fill(`${sent} Typed on.`);
  await request.continue();
  await v.sees("Committed");
  assert.equal(v.rig.read(api), sent);
  assert.equal(await editor.inputValue(), `${sent} Typed on.`);
  await v.commit();
  assert.equal(v.rig.read(api), `${sent} Typed on.`);
});

visit("text that is given up in a conflict can be had back, and a discarded draft leaves no message", small, async (v) => {
  const editor = await v.openEditor("api");
  const mine = v.rig.read(api).replace("Middle", "My");
  await editor.fill(mine);
  await v.sees("changed", v.node("api"));
  v.rig.replace(api, "Middle", "Their");
  await v.press("Take the file's");
  await v.holds(editor, v.rig.read(api));
  await v.press("Undo");
  await v.holds(editor, mine);
  await v.press("Review and commit");
  await v.page.getByLabel("Message").fill("Reword the API");
  await v.press("Discard");
  await v.dialog().waitFor({ state: "detached" });
  await editor.fill("# Something else\n");
  await v.press("Review and commit");
  assert.equal(await v.page.getByLabel("Message").inputValue(), "");

  // The panel of a step that only the draft had goes with it.
  await v.keys("Escape");
  await v.press("Add");
  await v.dialog().getByLabel("Title").fill("Short-lived");
  await v.press("Add to the draft");
  await v.sees("steps/short-lived/STEP.md");
  await v.press("Review and commit");
  await v.press("Discard");
  await v.page.waitForURL((url) => !url.hash.includes("file="));
});

visit("a file that is removed under the editor can be written back", small, async (v) => {
  const editor = await v.openEditor("api");
  const mine = v.rig.read(api).replace("Middle", "My");
  await editor.fill(mine);
  await v.sees("changed", v.node("api"));
  fs.rmSync(path.dirname(path.join(v.rig.dir, api)), { recursive: true });
  await v.sees("was removed meanwhile");
  await v.press("Keep my text");
  await v.button("Keep my text").waitFor({ state: "detached" });
  await v.sees("added", v.node("api"));
  await v.commit();
  assert.equal(v.rig.read(api), mine);
});

visit("in a narrow window, the panel does not hide the way to commit", small, async (v) => {
  await v.page.setViewportSize({ width: 760, height: 700 });
  await (await v.openEditor("docs")).fill("# Manual\n");
  await v.commit();
  assert.equal(v.rig.read(stepFile("docs")), "# Manual\n");
});
