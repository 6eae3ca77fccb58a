// Photographs every view in both themes and both languages, into the folder given.
import os from "node:os";
import path from "node:path";
import type { Message } from "../src/i18n";
import { zh } from "../src/i18n/zh";
import { launch, viewport } from "./browser";
import { showcase } from "./showcase";

const folder = process.argv[2] ?? path.join(os.tmpdir(), "flow-screenshots");
const rig = showcase();
const browser = await launch();
try {
  const { url } = await rig.serve();
  for (const locale of ["en", "zh"]) {
    const page = await browser.newPage({ viewport, locale });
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
        await page.locator("textarea").fill("---\nneeds: [rankng]\n---\n# Cache results\n");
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
      run: () => keys("6"),
      keys: () => keys("?"),
    };
    for (const [name, arrange] of Object.entries(scenes)) {
      await arrange();
      await page.waitForTimeout(600);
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
}
