import assert from "node:assert/strict";
import { after, test } from "node:test";
import type { Browser, Locator, Page } from "playwright-core";
import { type BrowserName, launch, viewport } from "./browser";
import { type Files, Rig } from "./rig";

const browsers: Partial<Record<BrowserName, Promise<Browser>>> = {};
after(() => Promise.all(Object.values(browsers).map(async (browser) => (await browser).close())));

/** What a person sees and does on the page. */
export class Visit {
  constructor(
    readonly page: Page,
    readonly rig: Rig,
    readonly server: { url: URL; stop: () => Promise<void> },
  ) {}

  node = (id: string) => this.page.locator(`.react-flow__node[data-id="${id}"]`);
  edge = (from: string, to: string) => this.page.locator(`.react-flow__edge[aria-label="${from} → ${to}"]`);
  button = (name: string) => this.page.getByRole("button", { name, exact: true }).last();
  press = (name: string) => this.button(name).click();
  panel = () => this.page.getByRole("complementary");
  dialog = () => this.page.getByRole("dialog");

  /** Waits until the text is shown. */
  sees = (text: string | RegExp, within: Locator = this.page.locator("body")) =>
    within.getByText(text).filter({ visible: true }).first().waitFor();

  async keys(...names: string[]) {
    for (const name of names) await this.page.keyboard.press(name);
  }

  async drag(from: Locator, to: Locator | { x: number; y: number }) {
    await from.hover();
    await this.page.mouse.down();
    const box = "x" in to ? { ...to, width: 0, height: 0 } : await to.boundingBox();
    assert.ok(box);
    await this.page.mouse.move(box.x + box.width / 2, box.y + box.height / 2, { steps: 4 });
    await this.page.mouse.up();
  }

  connect = (from: string, to: string) => this.drag(this.node(from).locator(".source"), this.node(to));

  async openEditor(id: string) {
    await this.node(id).click();
    await this.press("Edit");
    return this.panel().locator("textarea.editor");
  }

  field = (name: string) => this.panel().getByRole("group", { name, exact: true }).locator("textarea, input, select");

  /** Waits until the editor holds this text. */
  async holds(editor: Locator, text: string) {
    for (let tries = 0; tries < 300 && (await editor.inputValue()) !== text; tries++) await this.page.waitForTimeout(50);
    assert.equal(await editor.inputValue(), text);
  }

  async commit() {
    await this.press("Review and commit");
    if (await this.dialog().getByText("The plan has moved").isVisible()) await this.press("Rebase");
    await this.press("Commit");
    await this.page.getByRole("region", { name: "Your draft" }).waitFor({ state: "detached" });
  }
}

/** A test with a plan, a server and a page of its own. Any script error, policy violation or request to elsewhere fails it. */
export function visit(
  name: string,
  files: Files,
  steps: (visit: Visit) => Promise<void>,
  options: { serve?: string[]; locale?: string; browser?: BrowserName } = {},
) {
  test(name, async (t) => {
    const kind = options.browser ?? "chromium";
    const browser = await (browsers[kind] ??= launch(kind));
    const rig = new Rig(files);
    const context = await browser.newContext({ viewport, locale: options.locale ?? "en", reducedMotion: "reduce" });
    t.after(() => context.close().then(() => rig.close()));
    context.setDefaultTimeout(15_000);
    const server = await rig.serve(...(options.serve ?? []));
    const page = await context.newPage();
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
    page.on("request", (request) => new URL(request.url()).origin !== server.url.origin && faults.push(request.url()));
    await page.goto(server.url.href);
    await page.getByRole("navigation").waitFor();
    try {
      await steps(new Visit(page, rig, server));
    } catch (error) {
      t.diagnostic(`The page showed: ${await page.locator("body").innerText()} ${faults.join()}`);
      throw error;
    }
    assert.deepEqual(faults, []);
  });
}
