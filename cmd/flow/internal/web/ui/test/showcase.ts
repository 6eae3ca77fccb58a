import { step, stepFile } from "./plans";
import { Rig } from "./rig";

const reviewer = `cat >/dev/null
echo '{"verdict": "reject", "reason": "This swaps the ranking tests for a build, so nothing would show that R2 is met. Keep the tests, and mend the slow one."}'
`;

/** A plan in the middle of its work, with something in every state and in every view. */
export function showcase(): Rig {
  const rig = new Rig({
    "WORKFLOW.md": "# Search for the blog\n\nStart with [the schema](steps/schema/STEP.md).\n",
    "GOAL.md":
      "# Goal\n\n- R1: Every post is indexed as it is saved.\n- R2: The best match comes first, within 50 ms.\n- R3: Readers can search from any page.\n- R4: Search works in Chinese too.\n- R5 (must not): No query leaves the server.\n",
    "IMPLEMENTATION.md": "---\nroles:\n  reviewer: {run: sh reviewer.sh}\n---\n# Working rules\n",
    "reviewer.sh": reviewer,
    "docs/WORKFLOW.md": "# Manual\n",
    ...step("schema", "serves: [R1]\ncheck: echo ok  blog/schema 0.21s", "Design the index"),
    ...step("survey", "check: echo ok", "Count the old posts"),
    ...step("many", "gate: if\nneeds: [{step: survey, field: large}]", "Over 10,000?"),
    ...step("batch", "needs: [many]\nserves: [R1]\ncheck: echo ok", "Index in batches"),
    ...step("at-once", "needs: [{step: many, is: falsy}]", "Index all at once"),
    ...step("api", "needs: [schema]\nserves: [R3]\ncheck: echo ok", "Query API"),
    ...step(
      "ranking",
      "needs: [api, batch]\nserves: [R2]\ncheck: go test ./search/rank/...",
      "Rank the results\n\nScore each match with BM25, and weigh a word in the **title** three times as much as one in the body.\n\n- [x] A title match beats a body match\n- [x] Ties go to the newer post\n- [ ] `rank.Top` takes under 50 ms on the sample",
    ),
    ...step("box", "needs: [api]\nserves: [R3]", "Search box\n\n- [ ] It is on every page\n- [ ] It works by keyboard"),
    ...step("help", "needs: [api]", "Help page"),
    ...step("bench", "needs: [ranking]\nrun: ./bench.sh", "Benchmark"),
    ...step("slow", "gate: not\nneeds: [{step: bench, field: ok}]", "Too slow?"),
    ...step("tune", "needs: [slow]\nloop: {to: bench, max: 3}", "Tune the index"),
    ...step("release", "needs: [{step: slow, is: falsy}, box]\nserves: [R3]", "Release"),
  });
  const as = (name: string, ...args: string[]) => rig.flow([...args, "--as", name]);
  as("builder", "done", "schema");
  as("builder", "done", "survey", "--output", '{"large": true}');
  as("builder", "done", "batch");
  as("builder", "done", "api");
  as("builder", "claim", "ranking");
  as("writer", "ask", "Should the help page cover the operators (AND, OR, quotes), or only plain words?", "--step", "help");
  rig.replace(stepFile("box"), "- [ ] It works by keyboard\n", "");
  const loosening = rig.propose(
    "Check the ranking with a build, since its tests are slow",
    stepFile("ranking"),
    "go test ./search/rank/...",
    "go build ./search/...",
  );
  rig.flow(["review", loosening, "--run"]);
  as(
    "builder",
    "add",
    "tokenise",
    "--title",
    "Split Chinese text",
    "--needs",
    "schema",
    "--serves",
    "R4",
    "--check",
    "go test ./search/cjk/...",
  );
  rig.propose("Release only when the help page is there", stepFile("release"), "box]", "box, help]");
  return rig;
}
