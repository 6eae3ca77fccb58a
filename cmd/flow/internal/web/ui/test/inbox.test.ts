import assert from "node:assert/strict";
import { approver, small, stepFile } from "./plans";
import { visit } from "./visit";

const api = stepFile("api");

visit("an agent's drafts arrive, and are approved and rejected", small, async (v) => {
  await v.press("Inbox");
  await v.sees("Nothing waits for you");
  v.rig.propose("wait for the docs", api, "[schema]", "[schema, docs]");
  const loosening = v.rig.propose("skip the check", stepFile("schema"), "echo schema is sound", '"true"');
  await v.sees("needs: [schema, docs]", v.page.locator("ins"));
  await v.edge("docs", "api").locator("[data-kind=added]").waitFor({ state: "attached" });
  await v.sees("skip the check");
  await v.press("Approve and commit");
  await v.sees("Committed: wait for the docs");
  await v.press("Next");
  await v.sees("echo schema is sound", v.page.getByRole("region", { name: "Loosens the plan" }));
  assert.match(v.rig.read(api), /\[schema, docs\]/);
  assert.deepEqual(v.rig.flow(["log"]).revisions[0]?.approvers, ["sam"]);

  await v.page.getByLabel("Reason").fill("Keep <the> **check**");
  await v.press("Reject");
  await v.sees("Keep <the> **check**", v.page.getByRole("region", { name: "Verdicts" }));
  v.rig.flow(["rebase", loosening]);
  assert.equal(v.rig.flow(["drafts"]).drafts[0]?.state, "rejected");
});

visit(
  "a draft that would rebase cleanly is no problem, and one that conflicts says so first and is settled",
  small,
  async (v) => {
    v.rig.propose("reword the end", api, "Last", "Final");
    v.rig.propose("reword more", api, "First line.\n\nMiddle line.\n\nLast", "Opening line.\n\nMiddle line.\n\nClosing");
    v.rig.replace(api, "Middle", "My own");
    await v.keys("2");
    await v.sees("Final line.");
    assert.equal(await v.page.getByText(/stale|conflict|Rebase/).count(), 0);
    await v.keys("Shift+A");
    await v.press("Next");
    await v.sees("Closing line.", v.page.getByRole("region", { name: "Conflicts with the plan" }));
    assert.ok(await v.button("Approve and commit").isDisabled());
    await v.press("Take the draft's");
    await v.press("Update the draft");
    await v.sees("Final line.", v.page.locator("del"));
    assert.match(v.rig.read(api), /Final/);
    await v.press("Approve and commit");
    await v.sees("Committed: reword more");
    assert.equal(v.rig.read(api), small[api]?.replace("First", "Opening").replace("Middle", "My own").replace("Last", "Closing"));
  },
);

visit("a draft that is amended while it is open must be read again", small, async (v) => {
  const draft = v.rig.propose("reword", api, "Last", "Final");
  await v.keys("2");
  await v.sees("Final line.");
  v.rig.propose("reword", api, "Last", "Hidden\u202e", "--amend", draft);
  await v.sees("Hidden<U+202E> line.");
  assert.ok(await v.button("Approve and commit").isDisabled());
  await v.press("I have read it again");
  await v.press("Approve");
  await v.sees("approves");
  assert.equal(v.rig.flow(["drafts"]).drafts[0]?.state, "approved");
});

visit("a question is answered, and a hand edit confirmed", small, async (v) => {
  v.rig.flow(["ask", "Which database?", "--step", "schema", "--as", "builder"]);
  v.rig.replace(api, "check: echo api is sound\n", "");
  await v.keys("2");
  await v.page.getByLabel("Your answer").fill("SQLite");
  await v.press("Answer");
  await v.press("Next");
  await v.sees("echo api is sound");
  await v.press("Keep");
  await v.sees("Nothing waits for you");
  assert.match(v.rig.read("PROGRESS.md"), /SQLite/);
  assert.doesNotMatch(JSON.stringify(v.rig.flow(["check"])), /unconfirmed/);
});

const withWorker = {
  ...small,
  "IMPLEMENTATION.md": "---\nroles:\n  implementer: {run: sh role.sh}\n  reviewer: {run: sh approver.sh}\n---\n",
  "approver.sh": approver,
  "role.sh": `cat >/dev/null
until [ -e "$FLOW_PLAN/../go" ]; do sleep 0.05; done
echo Worked on it. | tee "$$.txt"
echo '{"usage": {"tokens": 1500, "usd": 0.25}}'`,
};

visit("a run is followed live, with its cost and its logs", withWorker, async (v) => {
  await v.press("Run");
  await v.sees("No run yet");
  v.rig.start("run");
  await v.sees("working", v.page.getByRole("region", { name: "Under way" }));
  v.rig.write("../go", "");
  await v.sees("No run is at work");
  await v.sees("3 / 3");
  await v.page.getByRole("img", { name: "Tokens: 6K" }).waitFor();
  await v.page.getByRole("img", { name: "Cost: $0.90" }).waitFor();
  await v.page.locator(".event", { hasText: "working" }).first().getByRole("button", { name: "Open the log" }).click();
  await v.sees("Worked on it.", v.dialog());
});

visit("a run on a branch says so, and shows the commits that it did not make", withWorker, async (v) => {
  v.rig.write("role.sh", 'cat >/dev/null; git -C "$FLOW_PLAN" commit -q --allow-empty -m sneaked; touch "$$.txt"');
  v.rig.git("commit", "-qam", "a careless worker");
  await v.press("Run");
  v.rig.start("run", "--branch", "night");
  await v.sees("The last run worked on the branch night");
  await v.page.getByRole("region", { name: "Deserves a look" }).getByText("sneaked").first().waitFor();
  await v.sees("No run is at work");
});

const withRole = {
  ...small,
  "IMPLEMENTATION.md": "---\nroles:\n  reviewer: {run: sh role.sh}\n---\n",
  "role.sh": `if grep -q 'wishes: name the reader'
then printf '%s\\n' '{"text": "# Docs\\n\\nWrite for a new user.", "reason": "It names the reader."}'
else echo '{"verdict": "reject", "reason": "The API does not wait for prose."}'
fi`,
};

visit("a role improves a document, and the reviewer is heard on the page's draft", withRole, async (v) => {
  const improve = async (decision: string) => {
    await v.press("Improve this");
    await v.page.keyboard.type("name the reader");
    await v.press("Ask reviewer");
    await v.sees("Write for a new user.", v.dialog());
    await v.press(decision);
    await v.dialog().waitFor({ state: "detached" });
    return v.rig.read(stepFile("docs"));
  };
  await v.node("docs").click();
  assert.equal(await improve("Reject"), "# Docs\n");
  assert.equal(await improve("Accept and commit"), "# Docs\n\nWrite for a new user.\n");

  await v.connect("docs", "api");
  await v.press("Review and commit");
  await v.press("Ask the reviewer");
  await v.sees("The API does not wait for prose.");
  await v.page.locator("[aria-busy=true]").waitFor({ state: "detached" });
  assert.ok(await v.button("Commit").isDisabled());
  await v.page.getByLabel("I overrule the rejection").check();
  await v.press("Commit");
  await v.dialog().waitFor({ state: "detached" });
  assert.match(v.rig.read(api), /\[schema, docs\]/);
  assert.deepEqual(v.rig.flow(["drafts"]).drafts, []);
});

visit(
  "on a server that an agent started, an edit waits for someone else",
  small,
  async (v) => {
    await v.sees("Acting as builder");
    await v.connect("docs", "api");
    await v.press("Review and commit");
    await v.press("Propose");
    await v.sees("Sent to the inbox for approval");
    await v.keys("2");
    await v.press("Approve and commit");
    await v.sees("cannot review their own draft");
    assert.equal(v.rig.read(api), small[api]);
  },
  { serve: ["--as", "builder"] },
);

visit("no draft takes the place of one that is withdrawn while it is read, and Caps Lock approves none", small, async (v) => {
  const first = v.rig.propose("reword", api, "Last", "Final");
  v.rig.propose("skip the check", stepFile("schema"), "echo schema is sound", '"true"');
  await v.keys("2");
  await v.sees("Final line.");
  v.rig.flow(["discard", first, "--as", "builder"]);
  await v.sees("Discarded: reword");
  await v.keys("Shift+A", "J");
  await v.page.getByLabel("Reason").waitFor();
  await v.keys("A");
  await v.page.getByLabel("Reason").fill("Keep it");
  await v.press("Reject");
  await v.sees("Keep it", v.page.getByRole("region", { name: "Verdicts" }));
  assert.equal(v.rig.read(stepFile("schema")), small[stepFile("schema")]);
});

visit("hand edits and a revert that change while they are open must be read again", small, async (v) => {
  v.rig.flow(["status"]);
  v.rig.replace(api, "check: echo api is sound\n", "");
  await v.keys("2");
  await v.sees("echo api is sound");
  v.rig.replace(stepFile("schema"), "check: echo schema is sound\n", "");
  await v.sees("echo schema is sound");
  const all = v.page.getByLabel("I have read the edits of all 2 files");
  await all.check();
  v.rig.replace(api, "First", "Opening");
  await v.sees("This changed while you had it open");
  assert.ok(await v.button("Keep all").isDisabled());
  assert.ok(await v.page.getByRole("button", { name: "Keep", exact: true }).first().isDisabled());
  await all.check();
  await v.press("Keep all");
  await v.sees("Nothing waits for you");

  await v.keys("5");
  await v.sees("Edited by hand: api");
  await v.keys("j");
  await v.press("Revert to this");
  await v.sees("Opening", v.dialog());
  v.rig.replace(api, "Last", "Newly written");
  await v.sees("This changed while you had it open");
  assert.ok(await v.button("Revert").isDisabled());
});
