import assert from "node:assert/strict";
import { small, step } from "./plans";
import type { Files } from "./rig";
import { visit } from "./visit";

const long: Files = { "WORKFLOW.md": "# Long\n", ...step("link-0", "status: blocked", "Start") };
for (let i = 1; i <= 45; i++)
  Object.assign(long, step(`link-${i}`, `needs: [link-${i - 1}]`, i % 2 ? `Cache ${i}` : `Even ${i}\n\nWarm the cache.`));

visit("search finds every match, in text too, and the cause of a wait comes first however far it is", long, async (v) => {
  await v.page.getByRole("combobox").fill("CACHE");
  await v.sees("45 steps");
  await v.sees("Warm the cache.", v.page.getByRole("option", { name: "Even 2 " }));
  await v.keys(...Array<string>(44).fill("ArrowDown"), "Enter");
  await v.sees("steps/link-8/STEP.md", v.panel()); // the last, in the order of the ids
  await v.page.getByRole("combobox", { name: "Find a step" }).fill("link-45");
  await v.keys("Enter");
  const why = v.page.getByRole("region", { name: "Why" });
  await v.sees("link-45 waits for link-44", why);
  assert.match(await why.locator("> p").nth(1).innerText(), /^link-0 is blocked/);
});

const family = {
  ...small,
  ...step("auth", "parent: api\nlabels: [Bug]", "Auth"),
  ...step("tokens", "parent: auth\nneeds: [docs]", "Tokens"),
  ...step("old", "", "Old"),
  ...step("older", "parent: old\nstatus: done", "Older"),
};

visit("parts fold under their parent, which takes their edges, and a label narrows the canvas", family, async (v) => {
  const drawn = async (...ids: string[]) => {
    await v.page.waitForFunction((n) => document.querySelectorAll(".react-flow__node").length === n, ids.length);
    for (const id of ids) await v.node(id).waitFor();
  };
  await drawn("schema", "api", "docs", "auth", "tokens", "old");
  await v.node("old").getByRole("button", { name: "1/1 part" }).click();
  await v.node("api").getByRole("button", { name: "0/1 part" }).click();
  await v.page.reload();
  await drawn("schema", "api", "docs", "old", "older");
  await v.edge("docs", "api").dispatchEvent("click");
  await v.sees("tokens waits until docs is done", v.panel());
  assert.equal(await v.button("Make it a loop").count(), 0);
  await v.panel().getByRole("button", { name: "Tokens" }).click();
  await v.node("tokens").waitFor();
  await v.press("Close");

  await v.press("Labels");
  await v.page.getByRole("menuitem", { name: "bug" }).click();
  await v.page.reload();
  await drawn("auth", "tokens");
  await v.sees("2 of 7 steps, with the label bug");
  await v.press("Show all");
  await drawn("schema", "api", "docs", "old", "older");
});

visit(
  "plans in subfolders are served from the root and listed by title, a new one too, and switching keeps the view",
  { "app/plan/WORKFLOW.md": "# The app\n", "site/GOAL.md": "# The site\n" },
  async (v) => {
    await v.press("Coverage");
    v.rig.write("tools/WORKFLOW.md", "# The tools\n");
    await v.press("Switch plan");
    await v.page.getByRole("menuitem", { name: "The site site" }).waitFor();
    await v.page.getByRole("menuitem", { name: "The tools" }).click();
    await v.sees("The tools", v.page.getByRole("button", { name: "Switch plan" }));
    assert.equal(await v.button("Coverage").getAttribute("aria-current"), "page");
  },
);
