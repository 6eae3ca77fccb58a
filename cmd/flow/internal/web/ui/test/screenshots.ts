// Photographs every view in both themes and both languages, into the folder given. Names after it pick some of the scenes.
import os from "node:os";
import path from "node:path";
import type { Message } from "../src/i18n";
import { zh } from "../src/i18n/zh";
import { launch, viewport } from "./browser";
import { runnable, showcase } from "./showcase";

const [folder = path.join(os.tmpdir(), "flow-screenshots"), ...only] = process.argv.slice(2);
const [rig, ran] = [showcase(), runnable()];
const browser = await launch();
try {
  const { url } = await rig.serve();
  await ran.start("run").ended;
  const runUrl = (await ran.serve()).url;
  for (const locale of ["en", "zh"]) {
    const page = await browser.newPage({ viewport, locale, deviceScaleFactor: 1.5 });
    page.setDefaultTimeout(10_000);
    const say = (message: Message) => (locale === "zh" ? zh[message] : message);
    const press = (message: Message) =>
      page
        .getByRole("button", { name: say(message), exact: true })
        .first()
        .click();
    const keys = async (...names: string[]) => {
      for (const name of names) await page.keyboard.press(name);
    };
    const select = (id: string) => page.locator(`.react-flow__node[data-id="${id}"]`).click();
    const scenes: Record<string, () => Promise<unknown>> = {
      canvas: () => page.goto(url.href),
      step: () => select("ranking"),
      proof: () => select("schema").then(() => press("Proof")),
      try: () => press("Try outputs").then(() => press("true")),
      add: () => keys("n").then(() => page.keyboard.type("Cache results")),
      editor: async () => {
        await keys("Enter");
        await press("Edit");
        await page.locator("textarea.editor").fill("---\nneeds: [rankng]\n---\n# Cache results\n");
      },
      draft: () => press("Review and commit"),
      inbox: () =>
        press("Discard")
          .then(() => press("Dismiss"))
          .then(() => keys("Escape", "2")),
      "inbox-edge": () => keys("j", "j"),
      question: () => keys("j"),
      "hand-edits": () => keys("j"),
      board: () => keys("3"),
      coverage: () => keys("4"),
      history: () => keys("5"),
      "no-run": () => keys("6"),
      keys: () => keys("?"),
      run: () => page.goto(`${runUrl.href}#view=run`),
      "run-events": () => page.locator(".event").nth(12).scrollIntoViewIfNeeded(),
    };
    for (const [name, arrange] of Object.entries(scenes)) {
      await arrange();
      if (only.length > 0 && !only.includes(name)) continue;
      await page.getByRole("main").waitFor();
      await page.waitForTimeout(800);
      for (const colorScheme of ["light", "dark"] as const) {
        await page.emulateMedia({ colorScheme });
        await page.screenshot({ path: path.join(folder, `${name}-${locale}-${colorScheme}.png`), animations: "disabled" });
      }
    }
  }
  console.log(folder);
} finally {
  await browser.close();
  await rig.close();
  await ran.close();
}
