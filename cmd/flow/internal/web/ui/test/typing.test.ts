import assert from "node:assert/strict";
import type { Edit } from "../src/api/types";
import { small, step, stepFile } from "./plans";
import { type Visit, visit } from "./visit";

const api = stepFile("api");
const boxed = { ...small, ...step("api", "role: writer", "API\n\n- [ ] Routes\nFirst line.\n\nMiddle line.\n\nLast line.") };

visit("typing in two steps outlasts a save of the same lines, and only those need a choice", boxed, async (v) => {
  const mine = v.rig.read(api).replace("First", "My first").replace("Last", "My last");
  await (await v.openEditor("api")).fill(mine);
  await (await v.openEditor("docs")).fill("# Manual\n");
  await v.sees("Manual", v.node("docs"));
  const outside = (text: string) => text.replace("writer", "editor").replace("[ ]", "[x]");
  v.rig.write(api, outside(v.rig.read(api)).replace("First", "Their first").replace("Last", "Their last"));
  await v.sees("The plan has moved");
  const editor = await v.openEditor("api");
  await v.holds(editor, outside(mine));
  await v.sees("Their first line.", v.panel());
  await v.press("Keep both");
  await v.panel().locator(".clash", { hasText: "Their last" }).waitFor({ state: "detached" });

  await v.press("Review and commit");
  assert.ok(await v.button("Commit").isDisabled());
  await v.dialog().getByRole("button", { name: "Keep my text" }).click();
  await v.press("Commit");
  await v.sees("Committed");
  assert.equal(v.rig.read(api), outside(mine).replace("My last", "Their last line.\nMy last"));
  assert.equal(v.rig.read(stepFile("docs")), "# Manual\n");
});

visit("the editor shows what will be written, and the caret stays where it was", boxed, async (v) => {
  const editor = await v.openEditor("api");
  await v.keys("Control+End", "ArrowUp", "ArrowUp", "ArrowUp", "End");
  await v.page.keyboard.type(" One");
  v.rig.write(api, v.rig.read(api).replace("[ ] Routes", "[x] All routes").replace("Last", "The last"));
  await v.holds(editor, v.rig.read(api).replace("Middle line.", "Middle line. One"));
  await v.page.keyboard.type(" two.");
  const shown = v.rig.read(api).replace("Middle line.", "Middle line. One two.");
  await v.holds(editor, shown);
  await v.commit();
  assert.equal(v.rig.read(api), shown);
});

const marksIn = (text: string): string[] => text.match(/[mo]\d+;/g) ?? [];

/** Types and saves marks that occur once, and knows which of them the person has given up. */
class Session {
  private readonly marks = new Map<string, string>();
  private readonly givenUp = new Set<string>();
  private open = "api";

  constructor(
    private readonly v: Visit,
    private seed: number,
  ) {}

  random = (below: number) => (this.seed = (this.seed * 48271) % 2147483647) % below;
  private editor = () => this.v.panel().locator("textarea.editor");
  private kept = (id: string) =>
    [...this.marks].flatMap(([mark, where]) => (where === id && !this.givenUp.has(mark) ? mark : []));

  /** A new mark, as a line or at the end of one, and a place for it below the title. */
  private mark(side: string, id: string, text: string, skipped = 2) {
    const mark = `${side}${this.marks.size};`;
    this.marks.set(mark, id);
    const ends = [...text.matchAll(/\n/g)].slice(skipped);
    return { at: ends[this.random(ends.length)]?.index ?? text.length, added: `${this.random(3) ? " " : "\n"}${mark}` };
  }

  async type() {
    const inField = this.random(3) === 0;
    const target = inField ? this.v.field("Boxes") : this.editor();
    const text = await target.inputValue();
    const { at, added } = this.mark("m", this.open, text, inField ? 0 : 2);
    // The server's answer may have changed the text since, so the place goes by its line, and never splits a mark.
    await target.evaluate((box: HTMLTextAreaElement, lines) => {
      const end = box.value.split("\n", lines).join("\n").length;
      box.focus();
      box.setSelectionRange(end, end);
    }, text.slice(0, at).split("\n").length);
    await this.v.page.keyboard.insertText(added);
    const shown = await target.inputValue();
    assert.ok(shown.includes(added.trim()), shown);
  }

  save() {
    const id = this.random(4) ? this.open : "docs";
    const text = this.v.rig.read(stepFile(id));
    const { at, added } = this.mark("o", id, text);
    this.v.rig.write(stepFile(id), text.slice(0, at) + added + text.slice(at));
  }

  async turnTo(id = this.open === "api" ? "docs" : "api") {
    this.open = id;
    await this.v.page.evaluate((file) => (location.hash = `view=canvas&file=${file}`), stepFile(id));
    await this.v.panel().getByText(stepFile(id), { exact: true }).first().waitFor();
    await this.v.press("Edit");
  }

  async reload() {
    await this.v.page.reload();
    await this.v.press("Edit");
  }

  private edits = () =>
    this.v.page.evaluate(() => {
      const key = Object.keys(localStorage).find((name) => name.startsWith('["draft"')) ?? "";
      return (JSON.parse(localStorage.getItem(key) ?? '{"actions": []}') as { actions: Edit[][] }).actions.flat();
    });

  async undo() {
    const last = (await this.edits()).at(-1);
    if (!last) return;
    await this.v.press("Undo");
    if (this.random(2)) await this.v.press("Redo");
    else if (last.op === "write" || last.op === "field") this.giveUp(last.text, last.was);
    await this.caughtUp();
  }

  private giveUp(lost: string, kept: string) {
    for (const mark of marksIn(lost)) if (!kept.includes(mark)) this.givenUp.add(mark);
  }

  /** Waits until the page shows the plan as it is on disk, under all the typing. */
  private async caughtUp() {
    const { revision } = this.v.rig.flow(["status"]);
    await this.v.page.locator(`main[data-revision="${revision}"]`).waitFor();
    await this.v.panel().locator("textarea.editor[aria-busy=false]").waitFor();
  }

  async commit() {
    await this.caughtUp();
    if ((await this.edits()).length === 0) return;
    await this.v.press("Review and commit");
    const clash = this.v.dialog().locator(".notice:has(.clash)").first();
    while (await clash.isVisible()) {
      const [mine = "", theirs = ""] = await clash.locator("figure").allInnerTexts();
      const choice = ["Keep my text", "Take the file's"][this.random(5)] ?? "Keep both";
      if (choice === "Keep my text") this.giveUp(theirs, mine);
      if (choice === "Take the file's") this.giveUp(mine, theirs);
      const button = clash.getByRole("button", { name: choice });
      await (
        (await button.isVisible()) ? button : clash.getByRole("button", { name: marksIn(mine).length ? "Keep my" : "Take" })
      ).click();
      await this.caughtUp();
    }
    const changes = (await this.v.dialog().locator(".diff").count()) > 0;
    if (await this.v.dialog().getByText("The plan has moved").isVisible()) await this.v.press("Rebase");
    const shown = await this.editor().inputValue();
    await this.v.press(changes ? "Commit" : "Discard");
    await this.v.dialog().waitFor({ state: "detached" });
    const written = this.v.rig.read(stepFile(this.open));
    for (const mark of marksIn(shown)) assert.ok(written.includes(mark), `${mark} was shown, and is not in\n${written}`);
    await this.v.holds(this.editor(), written);
    for (const id of ["api", "docs"]) {
      const text = this.v.rig.read(stepFile(id));
      for (const mark of this.kept(id)) assert.ok(text.includes(mark), `${mark} is lost from\n${text}`);
    }
  }
}

const prose = "\n\nOne.\nTwo.\n\n- [ ] Three.\n- [ ] Four.";
for (const seed of (process.env.SEEDS ?? "1").split(",").map(Number))
  visit(
    `no text is lost unless the person chose that, in random typing in text and fields, saves, undo, reloads and commits (seed ${seed})`,
    { ...small, ...step("api", "", `API${prose}`), ...step("docs", "", `Docs${prose}`) },
    async (v) => {
      const s = new Session(v, seed * 7919);
      await s.turnTo("api");
      for (let i = 0; i < 60; i++) {
        const n = s.random(20);
        if (n < 8) await s.type();
        else if (n < 14) s.save();
        else if (n < 16) await s.turnTo();
        else if (n < 18) await s.undo();
        else if (n < 19) await s.reload();
        else await s.commit();
      }
      await s.commit();
    },
  );
