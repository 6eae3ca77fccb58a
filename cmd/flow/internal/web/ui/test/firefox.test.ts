import assert from "node:assert/strict";
import { approver, small, stepFile } from "./plans";
import { visit } from "./visit";

const api = stepFile("api");

// One visit, since Firefox is slow to start. It types every key: over WebDriver BiDi, React does not see what `fill` does.
visit(
  "the main paths work in Firefox",
  {
    ...small,
    "IMPLEMENTATION.md": "---\nroles:\n  implementer: {run: sh worker.sh}\n  reviewer: {run: sh reviewer.sh}\n---\n",
    "worker.sh": "cat >/dev/null; touch schema.sql; echo 'One table of posts.'",
    "reviewer.sh": approver,
  },
  async (v) => {
    assert.match(await v.page.evaluate(() => navigator.userAgent), /Firefox/);
    await v.connect("api", "docs");
    await v.edge("api", "docs").waitFor({ state: "attached" });
    const editor = await v.openEditor("api");
    const before = v.rig.read(api);
    await v.holds(editor, before);
    await editor.press("Control+End");
    await v.page.keyboard.type("Typed here.");
    await v.sees("changed", v.node("api"));
    v.rig.replace(api, "# API", "# Public API");
    await v.sees("Public API", v.node("api"));
    const merged = `${before.replace("# API", "# Public API")}Typed here.`;
    await v.holds(editor, merged);
    await v.commit();
    assert.equal(v.rig.read(api), merged);
    assert.match(v.rig.read(stepFile("docs")), /needs: \[api\]/);

    await v.press("Inbox");
    v.rig.propose("reword the middle", api, "Middle", "Second");
    await v.sees("Second line.", v.page.locator("ins"));
    v.rig.propose("skip the check", stepFile("schema"), "echo schema is sound", '"true"');
    await v.sees("skip the check");
    await v.press("Approve and commit");
    await v.sees("Committed: reword the middle");
    assert.match(v.rig.read(api), /Second line/);
    await v.press("Next");
    await v.sees("echo schema is sound", v.page.getByRole("region", { name: "Loosens the plan" }));
    await v.keys("r");
    await v.page.keyboard.type("Keep the check.");
    await v.keys("Enter");
    await v.sees("Keep the check.", v.page.getByRole("region", { name: "Verdicts" }));
    assert.equal(v.rig.flow(["drafts"]).drafts[0]?.standing, "rejected");

    await v.rig.start("run", "schema").ended;
    await v.page.goto(v.server.url.href);
    await v.sees("One table of posts.", v.page.getByRole("region", { name: "Finished", exact: true }));
  },
  { browser: "firefox" },
);
