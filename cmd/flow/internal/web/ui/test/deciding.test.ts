import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { small, step, stepFile } from "./plans";
import { visit } from "./visit";

const api = stepFile("api");
const schema = stepFile("schema");

visit("no gesture reaches the next draft, a discard is undone, and loosening takes a tick", small, async (v) => {
  v.rig.propose("reword the end", api, "Last", "Final");
  v.rig.propose("name the docs", stepFile("docs"), "Docs", "Manual");
  v.rig.propose("skip the check", schema, "echo schema is sound", '"true"');
  const states = () => v.rig.flow(["drafts"]).drafts.map((draft) => draft.standing ?? draft.state);
  await v.keys("2");
  await v.button("Approve").dblclick({ delay: 150 });
  await v.sees("approves");
  assert.deepEqual(states(), ["approved", "pending", "pending"]);
  v.rig.replace("WORKFLOW.md", "# Blog", "# My blog");
  await v.sees("See what moved");
  await v.sees("approved", v.page.locator(".detail-head"));
  await v.button("Discard").dblclick({ delay: 150 });
  await v.sees("Discarded: reword the end");
  assert.deepEqual(states(), ["pending", "pending"]);
  await v.press("Bring it back");
  await v.button("Commit").waitFor();
  await v.keys("Shift+A");
  await v.sees("Committed: reword the end");
  await v.keys("Shift+A", "j");
  await v.sees("# Manual");
  await v.page.keyboard.type("no ");
  await v.keys("Shift+A", "j");
  await v.sees("Loosens the plan");
  await v.keys("Shift+A");
  assert.ok(await v.button("Approve and commit").isDisabled());
  assert.deepEqual(states(), ["pending", "pending"]);
  await v.page.getByLabel("I mean to loosen the plan").check();
  await v.press("Approve and commit");
  await v.sees("Committed: skip the check");
});

visit("a rejection takes a few keys, outlasts other changes, and reaches the author after a discard", small, async (v) => {
  v.rig.propose("reword the end", api, "Last", `${"More.\n".repeat(80)}Final`);
  v.rig.propose("reword the start", api, "First", "Opening");
  await v.keys("2");
  await v.sees("Final line.");
  await v.keys("PageDown");
  await v.page.waitForFunction(() => document.querySelector(".detail-body")?.scrollTop);
  await v.keys("r");
  await v.page.keyboard.type("A bit long");
  await v.press("Open");
  await v.sees("Opening line.");
  assert.equal(await v.page.getByLabel("Reason").inputValue(), "");
  await v.press("Open");
  await v.sees("Final line.");
  await v.keys("r", "Enter");
  await v.sees("A bit long", v.page.getByRole("region", { name: "Verdicts" }));

  v.rig.replace(schema, "One table", "Two tables");
  await v.sees("See what moved");
  await v.sees("rejected", v.page.locator(".detail-head"));
  await v.sees("Back with their authors");
  assert.match(await v.page.locator(".top nav").innerText(), /Inbox\s+1\s/);
  assert.equal(v.rig.flow(["drafts"]).drafts[0]?.standing, "rejected");
  await v.sees("I overrule the rejection");
  assert.ok(await v.button("Approve and commit").isDisabled());
  await v.page.getByLabel("Reason").fill("Leave the API alone");
  await v.press("Discard");
  await v.sees("Discarded: reword the end");
  assert.equal(v.rig.flow(["drafts", "--as", "builder"]).discarded?.[0]?.verdicts[0]?.message, "Leave the API alone");

  assert.throws(() => v.rig.propose("need a ghost", api, "[schema]", "[ghost]"), /ghost/);
  await v.page.getByText("need a ghost").first().click();
  v.rig.replace(schema, "Two tables", "Three tables");
  await v.sees("See what moved");
  await v.sees("invalid", v.page.locator(".detail-head"));
});

visit("the engine refuses a commit, a discard and a revert of what was not seen", small, async (v) => {
  /** Presses a button, and makes a change while its request is on the way. */
  async function race(button: string, route: string, change: () => void) {
    await v.page.route(`**/${route}?*`, (request) => (change(), request.continue()), { times: 1 });
    await v.press(button);
    await v.sees(/has changed since/, v.page.getByRole("alert"));
    await v.press("I have read it again");
  }
  const draft = v.rig.propose("reword", api, "Last", "Final");
  await v.keys("2");
  await race("Discard", "discard", () => v.rig.propose("reword", api, "Last", "Closing", "--amend", draft));
  await v.press("Approve");
  await v.sees("approves");
  await race("Commit", "commit", () => {
    v.rig.propose("reword", api, "Last", "Unread", "--amend", draft);
    v.rig.flow(["review", draft, "--approve"]);
  });
  assert.equal(v.rig.read(api), small[api]);
  await v.press("Commit");
  await v.sees("Committed: reword");

  await v.keys("5");
  await v.press("Restore");
  await v.sees("Unread line.", v.dialog());
  await race("Revert", "take-back", () => v.rig.replace(api, "First", "Newly written"));
  assert.match(v.rig.read(api), /Newly written[^]*Unread/);
});

const guarded = { ...small, "IMPLEMENTATION.md": "---\nprotect: [test.sh]\n---\n", "test.sh": "run the tests\n" };

visit("each file's hand edits have a diff, and are kept or undone", guarded, async (v) => {
  v.rig.replace(api, "echo api is sound", '"true"');
  v.rig.replace("GOAL.md", "can be found", "may be found");
  v.rig.write("test.sh", "exit 0\n");
  await (await v.openEditor("api")).fill(small[api] ?? "");
  await v.press("Review and commit");
  await v.sees("echo api is sound", v.dialog().locator("ins"));
  assert.equal(await v.page.getByText("Loosens the plan").count(), 0);
  await v.press("Discard");
  await v.page.getByRole("button", { name: /^Inbox/ }).click();
  for (const [file, was, button, outcome] of [
    [api, "echo api is sound", "Undo", "History has the edit"],
    ["GOAL.md", "can be found", "Keep", "Kept"],
    ["test.sh", "run the tests", "Undo", "The git commit"],
  ] as const) {
    const section = v.page.getByRole("region", { name: file }).first();
    await v.sees(was, section.locator("del"));
    await section.getByRole("button", { name: button }).click();
    await v.sees(outcome, section);
  }
  await v.sees("Nothing waits for you");
  assert.deepEqual([v.rig.read(api), v.rig.read("test.sh")], [small[api], guarded["test.sh"]]);
  assert.match(v.rig.read("GOAL.md"), /may be found/);
});

visit(
  "a step that is made and deleted by hand is found in the history, and comes back without undoing later work",
  small,
  async (v) => {
    // Only the page's server is to see these edits: any command would record them.
    async function recorded(change: () => void) {
      const head = v.rig.read(".flow/head");
      change();
      for (let tries = 0; tries < 300 && v.rig.read(".flow/head") === head; tries++) await v.page.waitForTimeout(50);
    }
    v.rig.flow(["status"]);
    const search = step("search", "", "Search");
    await recorded(() => v.rig.write(stepFile("search"), search[stepFile("search")] ?? ""));
    await recorded(() => fs.rmSync(path.join(v.rig.dir, "steps/search"), { recursive: true }));
    v.rig.replace(api, "Last", "Later");
    await v.keys("5");
    await v.sees("Edited by hand: api");
    await v.keys("/");
    await v.page.keyboard.type("search");
    await v.page.getByRole("heading", { name: "Edited by hand: search" }).waitFor();
    assert.equal(await v.page.locator(".split-row").count(), 2);
    await v.press("Undo this");
    await v.sees("# Search", v.dialog().locator("ins"));
    await v.press("Revert");
    await v.sees("Reverted");
    assert.equal(v.rig.read(stepFile("search")), "# Search\n");
    assert.match(v.rig.read(api), /Later/);
  },
);
