import assert from "node:assert/strict";
import fs from "node:fs";
import { approver, small, step, stepFile } from "./plans";
import { visit } from "./visit";

const roles = "---\nroles:\n  implementer: {run: sh worker.sh}\n  reviewer: {run: sh reviewer.sh}\n---\n";
const one = { "WORKFLOW.md": "# Blog\n", "IMPLEMENTATION.md": roles, ...step("search", "check: test -f search.txt", "Search") };
const finding = `${"The index is built again for every query, which is slow. ".repeat(4)}Build it once.`;

visit(
  "a finished step shows its code and all that was said of it, and is undone",
  {
    ...one,
    "worker.sh": "cat >/dev/null; echo 'find posts' >>search.txt",
    "reviewer.sh": `[ -e "$HOME/asked" ] && { ${approver}; exit; }
cat >/dev/null; touch "$HOME/asked"; echo '{"verdict": "reject", "reason": "${finding}"}'`,
  },
  async (v) => {
    await v.rig.start("run").ended;
    await v.node("search").click();
    await v.press("Work");
    await v.sees(finding, v.page.getByRole("region", { name: "Round 1" }));
    await v.sees("It does what was asked.", v.page.getByRole("region", { name: "Round 2" }));
    await v.sees("search.txt", v.page.getByRole("region", { name: "Commits" }));
    await v.press("See the code change");
    await v.sees("find posts", v.dialog().locator("ins"));
    await v.keys("Escape");
    await v.press("Undo the step");
    await v.dialog().getByRole("textbox").fill("Use the old index.");
    // A change that the page has yet to hear of is refused by the engine. Once it has, the step must be read again.
    await v.page.route(
      "**/api/undo*",
      (route) => (v.rig.replace(stepFile("search"), "# Search", "# Search\n\nBy title."), route.continue()),
      { times: 1 },
    );
    await v.dialog().getByRole("button", { name: "Undo the step" }).click();
    await v.sees("search has changed since it was shown");
    assert.ok(v.rig.has("search.txt"));
    await v.press("I have read it again");
    v.rig.git("commit", "-qam", "Say more");
    await v.dialog().getByRole("button", { name: "Undo the step" }).click();
    await v.sees("The step is open again.");
    assert.ok(!v.rig.has("search.txt"));
    await v.keys("Escape");
    await v.press("Read");
    await v.sees("Use the old index.", v.page.getByRole("region", { name: "Decisions" }));
    await v.press("Run");
    await v.sees(/This run, since .*\$0\.05/);
    await v.sees("All runs");
    await v.sees(finding, v.page.getByRole("region", { name: "Events" }));
    await v.page.setViewportSize({ width: 390, height: 800 });
    for (const cell of [
      v.page.getByRole("cell").last(),
      v.page.getByRole("region", { name: "Events" }).getByText(finding).first(),
      v.page.locator(".top").getByText("Blog"),
    ]) {
      const box = await cell.boundingBox();
      assert.ok(box && box.width > 20 && box.x + box.width <= 390);
    }
  },
);

visit(
  "a worker's log is followed, and a run says what it waits for and is stopped",
  {
    ...one,
    "reviewer.sh": approver,
    "worker.sh": `cat >/dev/null; seq 300
until [ -e "$FLOW_PLAN/../more" ]; do sleep 0.05; done; echo 'A later line.'
until [ -e "$FLOW_PLAN/../go" ]; do sleep 0.05; done; touch search.txt`,
    ...step("help", "", "Help"),
  },
  async (v) => {
    v.rig.flow(["ask", "Which words?", "--step", "help", "--as", "builder"]);
    await v.press("Run");
    const run = v.rig.start("run", "--wait");
    const working = v.page.getByRole("region", { name: "Under way" }).locator(".event", { hasText: "working" });
    await working.getByRole("button", { name: "Open the log" }).click();
    await v.sees("300", v.dialog());
    v.rig.write("../more", "");
    await v.sees("A later line.", v.dialog());
    await v.page.waitForFunction(() => {
      const log = document.querySelector("dialog .log");
      return log && log.scrollTop > 0 && log.scrollHeight - log.scrollTop - log.clientHeight < 2;
    });
    await v.keys("Escape");
    const time = working.locator("time");
    await time.filter({ hasNotText: await time.innerText() }).waitFor();
    v.rig.write("../go", "");
    await v.sees("The run is waiting");
    await v.sees("Which words?", v.page.getByRole("region", { name: "Needs you" }));
    await v.press("Stop");
    await run.ended;
    await v.sees("No run is at work");
    assert.equal(await v.page.getByText("was cut off").count(), 0);

    const killed = v.rig.start("run", "--wait");
    await v.sees("The run is waiting");
    killed.child.kill("SIGKILL");
    await killed.ended;
    await v.page.reload();
    await v.sees("The last run was cut off");
  },
);

visit(
  "decisions are word for word, a broken step is not done, and its last log has the failure",
  { ...small, ...step("docs", "check: cat manual.txt", "Docs"), "manual.txt": "Read me.\n" },
  async (v) => {
    const { entry } = v.rig.flow(["note", "Use Postgres.", "--kind", "decision"]);
    v.rig.flow(["retract", entry, "-m", "It is too large."]);
    v.rig.flow(["note", "A shard holds 2*3*4 posts.", "--kind", "decision"]);
    await v.press("Decisions");
    await v.sees("A shard holds 2*3*4 posts.");
    await v.page.getByLabel("Search the decisions").fill("postgres");
    await v.page.getByText("A shard").waitFor({ state: "detached" });
    await v.sees("Use Postgres.", v.panel().locator("s"));
    await v.sees("It is too large.");

    v.rig.flow(["done", "docs"]);
    v.rig.git("rm", "-q", "manual.txt");
    await v.rig.start("verify", "--update").ended;
    await v.node("docs").click();
    await v.press("Proof");
    await v.sees("No such file", v.page.getByRole("region", { name: "Last check log" }));

    const lane = (name: string) => v.page.getByRole("region", { name, exact: true });
    v.rig.flow(["done", "schema"]);
    await v.press("Board");
    await v.sees("Schema", lane("done"));
    v.rig.replace(stepFile("schema"), "[R1]", "[R1");
    await v.sees("Schema", lane("blocked"));
    await v.press("Coverage");
    await v.sees("0 of 2 requirements met");
  },
);

visit(
  "a blocked step keeps its code, and a run tells of its budget, its cost, and what is gone",
  {
    ...one,
    "IMPLEMENTATION.md": roles.replace("roles:", "run: {rounds: 1}\nbudget: {run: {usd: 1}}\nroles:"),
    "reviewer.sh": `cat >/dev/null; echo '{"verdict": "reject", "reason": "${finding}"}'`,
    "worker.sh": `cat >/dev/null; echo 'find posts' >search.txt; echo '{"usage": {"usd": 0.6}}'`,
    ...step("answer", "kind: output\nneeds: [go]\npriority: critical", "Answer"),
    ...step("go", "run: echo ok", "Go"),
    ...step("tags", "", "Tags"),
    ...step("years", "", "Years"),
  },
  async (v) => {
    await v.rig.start("run", "--jobs", "1").ended;
    const note = JSON.stringify({ time: "2020-03-01T12:00:00Z", kind: "note", text: "Long ago." });
    v.rig.write(".flow/run/journal.jsonl", v.rig.read(".flow/run/journal.jsonl") + `${note}\n`.repeat(200));
    fs.rmSync(`${v.rig.dir}/.flow/run/logs`, { recursive: true });
    await v.press("Run");
    const stopped = v.page.getByRole("region", { name: "Needs you" }).locator(".item", { hasText: "last run" });
    await v.sees(/budget/, stopped.locator(".lead"));
    await v.sees("flow run", stopped.locator("code"));
    await v.sees("earlier events are not listed");
    await v.sees("Mar 1", v.page.getByRole("region", { name: "Events" }));
    await v.sees("$1.20", v.page.getByRole("region", { name: "All runs" }));
    assert.equal(await v.page.getByRole("cell", { name: "$0.60" }).count(), 2);
    await v.sees(finding, v.page.getByRole("region", { name: "Needs you" }));
    await v.page.getByRole("region", { name: "Needs you" }).getByRole("button", { name: "Search" }).click();
    await v.press("Work");
    await v.sees(finding, v.page.getByRole("region", { name: "Round 1" }));
    await v.press("search-implementer");
    await v.sees("This log is gone");
    await v.keys("Escape");
    await v.press("See the code change");
    await v.sees("find posts", v.dialog().locator("ins"));
    await v.keys("Escape");
    await v.press("History");
    await v.page
      .getByRole("button", { name: /finish answer/ })
      .getByRole("img", { name: "agent" })
      .waitFor();
  },
);

// What the real programs printed, against the scripted model.
const recorded = (agent: string) => fs.readFileSync(`../../../../../flow/internal/agents/testdata/${agent}.log`, "utf8");

visit(
  "each agent's transcript reads as a conversation, as it comes",
  { ...one, "IMPLEMENTATION.md": roles.replace("{run: sh worker.sh}", "{agent: claude}"), "reviewer.sh": approver },
  async (v) => {
    const events = recorded("claude").split("\n").slice(1);
    const cut = events.findIndex((line) => line.includes("cat nothing.txt")) + 1;
    v.rig.write("../first", events.slice(0, cut).join("\n") + "\n");
    v.rig.write("../rest", events.slice(cut).join("\n"));
    v.rig.install("claude", `cat >/dev/null; cd; cat first; until [ -e more ]; do sleep 0.05; done; cat rest; sleep 600`);
    await v.press("Run");
    v.rig.start("run");
    await v.page.locator(".event", { hasText: "working" }).first().getByRole("button", { name: "Open the log" }).click();
    const failing = v.dialog().locator(".tool", { hasText: "cat nothing.txt" });
    await failing.getByRole("img", { name: "running" }).waitFor();
    v.rig.write("../more", "");
    await v.sees("It is done.", v.dialog());
    const path = await v
      .dialog()
      .getByText(/^\.flow\/run\/logs/)
      .innerText();
    for (const agent of ["claude", "codex", "gemini", "opencode", "acp-gemini", "acp-opencode"]) {
      v.rig.write(path, `${recorded(agent)}This is ${agent}.\n`);
      await v.sees(`This is ${agent}.`, v.dialog());
      await v.sees("It is done.", v.dialog());
      await v.sees("No such file", failing);
      await v.sees("search.txt", v.dialog().locator(".tool").first());
      assert.doesNotMatch(await v.dialog().innerText(), /"type"|jsonrpc/);
    }
    await v.press("As printed");
    await v.sees("jsonrpc", v.dialog());
  },
);
