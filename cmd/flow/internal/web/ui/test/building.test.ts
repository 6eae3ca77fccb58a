import assert from "node:assert/strict";
import type { Locator } from "playwright-core";
import { small, step, stepFile } from "./plans";
import { type Visit, visit } from "./visit";

const api = stepFile("api");

async function add(v: Visit, title: string, kind = "Step") {
  await v.press("Add");
  await v.dialog().getByLabel("Title").fill(title);
  await v.dialog().getByRole("radio", { name: kind, exact: true }).check();
  await v.press("Add to the draft");
  await v.panel().getByRole("heading", { name: title }).first().waitFor();
}

async function apart(a: Locator, b: Locator) {
  const [one, other] = [await a.boundingBox(), await b.boundingBox()];
  assert.ok(one && other);
  const across = one.x + one.width <= other.x || other.x + other.width <= one.x;
  return across || one.y + one.height <= other.y || other.y + other.height <= one.y;
}

visit(
  "a plan is built from nothing with fields, and its first requirements loosen nothing",
  { "WORKFLOW.md": "# Blog\n" },
  async (v) => {
    const require = async (text: string, forbids: boolean) => {
      await v.press("Add a requirement");
      await v.dialog().getByRole("textbox").fill(text);
      await v.dialog().getByRole("checkbox").setChecked(forbids);
      await v.press("Add to the draft");
    };
    await v.press("Coverage");
    await require("Call another server.", true);
    await v.press("Canvas");
    await v.press("Add a step");
    await v.dialog().getByLabel("Title").fill("Search");
    await v.keys("Enter");
    const editor = await v.openEditor("search");
    await editor.fill("# Search\n\ncheck: true\n");
    await v.sees("is not in front matter", v.panel());
    await editor.fill("# Search\n");
    await v.panel().locator(".notice").waitFor({ state: "detached" });
    await require("Posts can be found.", false);
    await v.panel().getByRole("checkbox", { name: "R2 Posts can be found.", checked: true }).waitFor();

    // A space or a line end must stay while the server catches up, though the file does not keep it.
    await v.field("Boxes").fill("It is quick\n");
    await v.field("check").fill("[ -f x ] && ");
    await v.sees("0/1", v.node("search"));
    await v.panel().locator("textarea.editor[aria-busy=false]").waitFor();
    await v.page.keyboard.type("echo a: b");
    await v.field("Boxes").focus();
    await v.page.keyboard.type("(person) It looks right");
    await v.panel().getByText("More keys").click();
    await v.field("priority").selectOption("high");
    await v.page.reload();
    await v.press("Review and commit");
    await v.sees("GOAL.md is added", v.dialog().getByRole("region", { name: "Sets the goal" }));
    assert.equal(await v.dialog().getByText("Loosens the plan").count(), 0);
    await v.press("Commit");
    await v.sees("Committed");
    assert.equal(v.rig.read("GOAL.md"), "# Goal\n\n- R1 (must not): Call another server.\n- R2: Posts can be found.\n");
    assert.equal(
      v.rig.read(stepFile("search")),
      '---\nserves: [R2]\ncheck: "[ -f x ] && echo a: b"\npriority: high\n---\n# Search\n\n- [ ] It is quick\n- [ ] (person) It looks right\n',
    );

    await v.press("Language");
    await v.page.getByRole("menuitem", { name: "中文" }).click();
    await v.press("编辑");
    await v.sees("验收项");
    for (const help of await v.panel().locator(".key > p").allTextContents()) assert.match(help, /\p{Script=Han}/u);
  },
);

visit("typing in a field outlasts saves and a rename, and a save of the same key needs a choice", small, async (v) => {
  const editor = await v.openEditor("api");
  await v.field("check").fill("echo mine");
  await v.panel().getByRole("checkbox", { name: /^R2/ }).check();
  await v.holds(editor, v.rig.read(api).replace("echo api is sound", "echo mine\nserves: [R2]"));
  await editor.fill((await editor.inputValue()).replace("Middle", "My"));
  v.rig.replace(api, "echo api is sound", "echo theirs");
  await v.sees("has other changes to its check", v.panel());
  v.rig.flow(["rename", "api", "routes"]);
  await v.sees(stepFile("routes"), v.panel());
  await v.press("Take the file's");
  await v.holds(v.field("check"), "echo theirs");
  await v.press("Undo");
  await v.holds(v.field("check"), "echo mine");
  await v.press("Keep both");
  await v.holds(v.field("check"), "echo theirs\necho mine");
  await v.commit();
  assert.ok(!v.rig.has(api));
  assert.match(v.rig.read(stepFile("routes")), /^check: \[echo theirs, echo mine\]\nserves: \[R2\]\n[^]*My line/m);
});

const chain = { ...small, ...step("ship", "needs: [api]", "Ship"), ...step("test", "run: echo tested", "Test") };

visit(
  "a gate reads ok of a command, a join runs after either branch, and an edge's setting needs no applying",
  chain,
  async (v) => {
    await v.node("test").click();
    await add(v, "Passed", "IF");
    await v.sees("ok", v.edge("test", "passed"));
    await add(v, "Fix");
    await v.press("Open the edge with passed");
    await v.press("is false");
    await v.press("Close");
    await v.sees("if false", v.edge("passed", "fix"));
    await v.node("passed").click();
    await add(v, "Tag");
    await add(v, "Tell");
    await v.panel().getByRole("combobox", { name: "Add a need" }).fill("fix");
    await v.keys("Enter");
    await v.sees("merge", v.node("tell"));
    await add(v, "End", "Merge");
    await v.sees("merge", v.node("end"));

    await v.node("passed").click();
    await v.press("Open the edge with test");
    await v.panel().getByRole("textbox").fill("");
    await v.page.keyboard.type("data.all", { delay: 20 });
    await v.sees("data.all", v.edge("test", "passed"));
    await v.press("Undo");
    await v.holds(v.panel().getByRole("textbox"), "ok");

    await v.press("Review and commit");
    await v.sees("passed is a gate of the kind if", v.dialog());
    await v.sees("tell is now a merge", v.dialog());
    await v.press("Commit");
    await v.sees("Committed");
    await v.press("Try outputs");
    await v.press("false");
    await v.page.getByRole("group", { name: "Tag, skipped" }).waitFor();
    await v.page.getByRole("group", { name: "Tell, waiting" }).waitFor();

    v.rig.replace(stepFile("passed"), "{step: test, field: ok}", "test");
    await v.sees("is true even if its command fails", v.panel());
    assert.equal(await v.button("false").count(), 0);
    await v.press("Read whether it passed");
    await v.button("false").waitFor();
  },
);

visit("loops, deleting from a chain and renaming ask first, and a key in the panel deletes nothing", chain, async (v) => {
  await v.connect("ship", "api");
  await v.dialog().getByLabel("Most rounds").fill("5");
  await v.press("Make it a loop");
  await v.sees("loop 0/5", v.edge("ship", "api"));
  await v.connect("ship", "schema");
  await v.sees("ship loops back to api now", v.dialog());
  await v.press("Replace the loop");
  await v.sees("loop 0/5", v.edge("ship", "schema"));

  await v.node("api").click();
  await v.press("Proof");
  await v.keys("Backspace", "Delete");
  assert.equal(await v.dialog().count(), 0);
  await v.node("api").click();
  await v.keys("Backspace");
  await v.sees("schema → ship", v.dialog());
  await v.press("Delete and reconnect");
  await v.sees("removed", v.node("api"));

  v.rig.flow(["done", "schema"]);
  v.rig.flow(["note", "--kind", "decision", "--step", "schema", "One table is enough."]);
  await v.node("schema").click();
  await v.press("Rename this step");
  await v.dialog().getByLabel("Title").fill("Tables");
  await v.sees("finished again", v.dialog());
  await v.dialog().getByLabel("Title").fill("Schema");
  await v.dialog().getByLabel("Id").fill("docs");
  await v.keys("Enter");
  await v.sees("exists already", v.dialog());
  await v.dialog().getByLabel("Id").fill("tables");
  await v.keys("Enter");
  await v.node("schema").waitFor({ state: "detached" });
  await v.press("Review and commit");
  await v.sees("ship now loops back to tables, for at most 5 rounds", v.dialog());
  await v.keys("Escape");
  await v.commit();
  assert.equal(v.rig.read(stepFile("ship")), "---\nneeds: [tables]\nloop: {to: tables, max: 5}\n---\n# Ship\n");
  assert.match(v.rig.read("WORKFLOW.md"), /steps\/tables\//);
  await v.page.getByRole("group", { name: "Schema, done" }).waitFor();
  await v.sees("One table is enough.", v.panel());

  await v.node("ship").click();
  await v.press("Add");
  await v.dialog().getByLabel("Title").fill("Pack");
  await v.dialog().getByLabel("It is a part of ship").check();
  await v.press("Add to the draft");
  await v.sees("0/1 part", v.node("ship"));
  await v.press("Rename this step");
  await v.dialog().getByLabel("Title").fill("Pack *all*");
  await v.keys("Enter");
  await v.sees("Pack *all*", v.node("pack"));
  await add(v, "Packed", "IF");
  await v.openEditor("pack");
  await v.panel().getByText("More keys").click();
  await v.field("run").fill("make");
  await v.sees("ok", v.edge("pack", "packed"));
});

visit("a step that gets a new id, title and labels in one draft stays one step", small, async (v) => {
  for (const id of ["routes", "paths"]) {
    await v.node(id === "routes" ? "api" : "routes").click();
    await v.press("Rename this step");
    await v.dialog().getByLabel("Title").fill(`The ${id}`);
    await v.dialog().getByLabel("Id").fill(id);
    await v.keys("Enter");
    await v.sees(`The ${id}`, v.node(id));
  }
  const editor = await v.openEditor("paths");
  await v.panel().getByText("More keys").click();
  await v.field("labels").fill("speed, ");
  await v.holds(editor, v.rig.read(api).replace("API", "The paths").replace("sound\n", "sound\nlabels: [speed]\n"));
  await v.page.keyboard.type("backend");
  await v.holds(editor, v.rig.read(api).replace("API", "The paths").replace("sound\n", "sound\nlabels: [speed, backend]\n"));
  assert.equal(await v.page.locator(".react-flow__node").count(), 3);
  await v.press("Review and commit");
  await v.sees("paths is renamed from steps/api", v.dialog());
  assert.equal(await v.dialog().getByText("Loosens the plan").count(), 0);
  await v.press("Commit");
  await v.sees("Committed");
  assert.ok(!v.rig.has(api) && v.rig.has(stepFile("paths")));
});

visit(
  "an edge onto a broken step waits for the fix, and nothing lands on a dragged step or on the controls",
  small,
  async (v) => {
    v.rig.write(stepFile("docs"), "---\nrole: [x\n---\n# Docs\n");
    await v.node("docs").locator(".node-error").waitFor();
    await v.connect("api", "docs");
    const bar = v.page.getByRole("region", { name: "Your draft" });
    await v.sees("1 error", bar);
    const editor = await v.openEditor("docs");
    await editor.fill("---\nrole: x\n---\n# Docs\n");
    await v.holds(editor, "---\nrole: x\nneeds: [api]\n---\n# Docs\n");

    v.rig.replace(api, "First", "The first");
    await v.sees("The plan has moved", bar);
    for (const width of [1360, 1180, 900]) {
      await v.page.setViewportSize({ width, height: 800 });
      for (const control of [".zoom", ".minimap:visible"])
        for (const box of await v.page.locator(control).all()) assert.ok(await apart(bar, box), `${control} at ${width}`);
    }
    await v.page.setViewportSize({ width: 1360, height: 850 });
    await v.commit();

    // The step is dragged to where the next one will be laid out.
    await v.node("docs").click();
    await add(v, "Later");
    await v.press("Zoom out");
    const spot = await v.node("later").boundingBox();
    assert.ok(spot);
    await v.press("Undo");
    await v.node("later").waitFor({ state: "detached" });
    await v.drag(v.node("schema"), { x: spot.x + spot.width / 2, y: spot.y + spot.height / 2 });
    await v.press("Redo");
    await v.node("later").waitFor();
    assert.ok(await apart(v.node("later"), v.node("schema")));
  },
);

visit("at the width of a phone, a step is found, filled in and committed with nothing off the screen", chain, async (v) => {
  await v.page.setViewportSize({ width: 390, height: 760 });
  const fits = async () => {
    const outside = await v.page
      .locator(":is(.toolbar, .panel, .draft-bar) :is(button, input, textarea, .popup):visible")
      .evaluateAll((all) =>
        all
          .filter((one) => one.getBoundingClientRect().left < 0 || one.getBoundingClientRect().right > innerWidth)
          .map((one) => one.outerHTML),
      );
    assert.deepEqual(outside, []);
  };
  await v.page.getByRole("combobox").fill("docs");
  await fits();
  await v.keys("Enter");
  await v.press("Edit");
  await v.field("check").fill("true");
  await v.sees("1 edit");
  v.rig.replace(api, "First", "The first");
  await v.sees("The plan has moved");
  await fits();
  assert.ok(await apart(v.page.getByRole("region", { name: "Your draft" }), v.panel()));
  await v.commit();
  assert.equal(v.rig.read(stepFile("docs")), '---\ncheck: "true"\n---\n# Docs\n');
});
