import type { Files } from "./rig";

export const stepFile = (id: string) => `steps/${id}/STEP.md`;

export const step = (id: string, front: string, body: string): Files => ({
  [stepFile(id)]: `${front && `---\n${front}\n---\n`}# ${body}\n`,
});

/** Three steps, of which the second needs the first. */
export const small: Files = {
  "WORKFLOW.md": "# Blog\n\n- [Schema](steps/schema/STEP.md)\n",
  "GOAL.md": "# Goal\n\n- R1: Posts are stored.\n- R2: Posts can be found.\n- R3 (must not): No outside service.\n",
  ...step("schema", "serves: [R1]\ncheck: echo schema is sound", "Schema\n\nOne table."),
  ...step(
    "api",
    "needs: [schema] # the tables come first\ncheck: echo api is sound",
    "API\n\nFirst line.\n\nMiddle line.\n\nLast line.",
  ),
  ...step("docs", "", "Docs"),
};

/** A plan of n steps, each of which needs up to three of the fifty before it. */
export function large(n: number): Files {
  let seed = 1;
  const random = (below: number) => (seed = (seed * 48271) % 2147483647) % below;
  const files: Files = { "WORKFLOW.md": "# Large\n" };
  for (let i = 1; i <= n; i++) {
    const needs = new Set(
      Array.from({ length: Math.min(random(4), i - 1) }, () => `part-${i - 1 - random(Math.min(i - 1, 50))}`),
    );
    const front = `needs: [${[...needs].join(", ")}]\nstatus: ${i <= n / 3 ? "done" : "todo"}`;
    Object.assign(files, step(`part-${i}`, front, `Build part ${i}\n\n${"Some instructions. ".repeat(50)}`));
  }
  return files;
}

/** A reviewer's script that approves everything. */
export const approver = `cat >/dev/null
echo '{"usage": {"tokens": 500, "usd": 0.05}}'
echo '{"verdict": "approve", "reason": "It does what was asked."}'`;
