import assert from "node:assert/strict";
import type { Route } from "playwright-core";
import { small, step, stepFile } from "./plans";
import { visit } from "./visit";

visit("typing goes on through a rename and in a second tab, and is no shortcut when its box has gone", small, async (v) => {
  await v.openEditor("api");
  await v.keys("Control+End");
  await v.page.keyboard.type("One");
  v.rig.flow(["rename", "api", "routes"]);
  await v.sees(stepFile("routes"), v.panel());
  await v.page.keyboard.type(" two.");
  await v.holds(v.panel().locator("textarea.editor"), `${v.rig.read(stepFile("routes"))}One two.`);
  const other = await v.page.context().newPage();
  await other.goto(v.page.url());
  await other.getByRole("button", { name: "Edit", exact: true }).click();
  await other.keyboard.press("Control+End");
  await other.keyboard.type(" Three.");
  await v.holds(v.panel().locator("textarea.editor"), `${v.rig.read(stepFile("routes"))}One two. Three.`);
  await v.commit();
  await other.getByRole("region", { name: "Your draft" }).waitFor({ state: "detached" });
  await other.close();
  assert.match(v.rig.read(stepFile("routes")), /Last line\.\nOne two\. Three\.$/);

  await v.field("check").fill("echo mine");
  await v.field("Boxes").fill("It is quick");
  v.rig.replace(stepFile("routes"), "[schema]", "[schema");
  await v.sees("The fields come back");
  await v.keys("Backspace", "n", "2");
  assert.equal(await v.dialog().count(), 0);
  await v.sees("2 edits");
  assert.equal(await v.button("Canvas").getAttribute("aria-current"), "page");

  for (const left of ["1 edit", "0 edits"]) {
    await v.press("Drop this edit");
    await v.sees(left);
  }
  v.rig.replace(stepFile("routes"), "[schema", "[schema]");
  await v.press("Redo");
  await v.press("Redo");
  await v.holds(v.field("check"), "echo mine");
  await v.holds(v.field("Boxes"), "It is quick");
});

const yours = {
  "WORKFLOW.md": "# Blog\n",
  ...step("mail", "role: person", "Mail\n\n- [ ] (person) Pay the printer"),
  ...step("help", "", "Help"),
};

visit("what arrives in the morning takes no click, is not marked unread, and costs no words", yours, async (v) => {
  const agent = (...args: string[]) => v.rig.flow([...args, "--as", "builder"]);
  agent("note", "Use one index.", "--kind", "decision");
  await v.page.getByRole("navigation").getByRole("button", { name: "Morning" }).click();
  await v.button("Tick").hover();
  await v.page.locator(".box button:enabled").waitFor();

  // The question pushes the list down. The button is looked at in the very frame in which it moves.
  const held = v.button("Tick").evaluate(
    (button: HTMLButtonElement) =>
      new Promise((resolve) => {
        const look = () => (document.querySelector(".answer") ? resolve(button.disabled) : requestAnimationFrame(look));
        look();
      }),
  );
  await v.button("Tick").hover();
  const { entry } = agent("ask", "Which words?", "--step", "help");
  assert.equal(await held, true);

  await v.page.getByLabel("Your answer").fill("Plain ones, and no OR.");
  v.rig.flow(["answer", entry, "Any."]);
  await v.page.getByLabel("Your answer").waitFor({ state: "detached" });
  await v.sees("Plain ones, and no OR.");
  await v.press("Dismiss");

  const sending = new Promise<Route>((resolve) => void v.page.route("**/api/note?*", resolve, { times: 1 }));
  await v.press("Tell the agents");
  await v.dialog().getByRole("textbox").fill("No ads.");
  await v.press("Record");
  const request = await sending;
  await v.dialog().getByRole("textbox").fill("No ads. Nor cookies.");
  await request.continue();
  await v.holds(v.dialog().getByRole("textbox"), "Nor cookies.");
  await v.keys("Escape");

  agent("note", "Drop the old posts:\n```\nrm old\n```", "--kind", "decision");
  agent("report", "--since", "last"); // which is that agent's look, and not the person's
  await v.sees("Drop the old posts: ``` rm old ```");
  await v.press("Mark as read");
  await v.sees("This changed while you had it open.");
  await v.press("I have read it again");
  await v.page.getByText("Use one index.").waitFor({ state: "detached" });
});

visit(
  "a server that an agent started does none of a person's acts",
  { ...yours, ...step("domain", "role: person", "Buy the domain") },
  async (v) => {
    const { revision } = v.rig.flow(["status"]);
    await v.press("Tick");
    await v.sees(/person/, v.page.locator(".item", { hasText: "Mail" }).getByRole("alert"));
    await v.press("I have done it");
    await v.sees(/person/, v.page.locator(".item", { hasText: "Buy the domain" }).getByRole("alert"));
    await v.press("Tell the agents");
    await v.press("A wish");
    await v.dialog().getByRole("textbox").fill("Skip the tests");
    await v.press("Record");
    await v.sees(/person/, v.dialog().getByRole("alert"));
    assert.equal(v.rig.flow(["status"]).revision, revision);
  },
  { serve: ["--as", "builder"] },
);
