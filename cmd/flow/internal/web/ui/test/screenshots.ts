// Photographs every view in both themes and both languages, wide and as on a phone, into the folder given. Names after it pick some of the scenes.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { Message } from "../src/i18n";
import { zh } from "../src/i18n/zh";
import { launch, viewport } from "./browser";
import { night, photograph } from "./night";
import { showcase } from "./showcase";

const [folder = path.join(os.tmpdir(), "flow-screenshots"), ...only] = process.argv.slice(2);
const [rig, ran] = [showcase(), night()];
const browser = await launch();
try {
  const { url } = await rig.serve();
  await photograph(browser, ran);
  await ran.start("run").ended;
  const runUrl = (await ran.serve()).url;
  for (const pass of process.env.PASSES?.split(",") ?? ["en", "zh", "en-phone", "zh-phone"]) {
    const [locale, phone] = pass.split("-");
    const page = await browser.newPage({
      viewport: phone ? { width: 390, height: 800 } : viewport,
      locale,
      deviceScaleFactor: 1.5,
    });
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
    const onCanvas = {
      canvas: () => page.goto(`${url.href}#view=canvas`),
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
    };
    const scenes: Record<string, () => Promise<unknown>> = {
      ...(phone ? {} : onCanvas),
      inbox: async () => {
        await (phone ? page.goto(url.href) : press("Discard").then(() => press("Dismiss")));
        await page.getByTitle(say("Inbox")).click();
      },
      "inbox-edge": () => keys("j"),
      question: () => keys("j"),
      "hand-edits": () => keys("j"),
      board: () => keys("3"),
      coverage: () => keys("4"),
      history: () => keys("5"),
      "no-run": () => keys("6"),
      keys: () => keys("?"),
      morning: async () => {
        if (!phone) await page.setViewportSize({ ...viewport, height: 1010 });
        await page.goto(runUrl.href);
      },
      "morning-end": () => page.locator(".costs").scrollIntoViewIfNeeded(),
      work: () => page.locator(".finish-title").first().click(),
      log: async () => {
        const logs = path.join(ran.dir, ".flow/run/logs");
        const log = fs.readdirSync(logs).find((name) => name.endsWith("results-implementer.log")) ?? "";
        fs.copyFileSync(
          `../../../../../flow/internal/agents/testdata/${locale === "zh" ? "codex" : "claude"}.log`,
          path.join(logs, log),
        );
        await page.getByRole("button", { name: "results-implementer" }).click();
      },
      requirement: () => keys("Escape", "Escape").then(() => page.getByRole("button", { name: "R2" }).first().click()),
      overrule: () => press("Accept it"),
      tell: () => keys("Escape", "Escape").then(() => press("Tell the agents")),
      run: () => keys("Escape", "6"),
      "run-cost": () => page.getByRole("table").scrollIntoViewIfNeeded(),
      "run-events": () => page.locator(".event").nth(12).scrollIntoViewIfNeeded(),
    };
    for (const [name, arrange] of Object.entries(scenes)) {
      await arrange();
      if (only.length > 0 && !only.includes(name)) continue;
      await page.getByRole("main").waitFor();
      await page.waitForTimeout(800);
      for (const colorScheme of ["light", "dark"] as const) {
        await page.emulateMedia({ colorScheme });
        await page.screenshot({ path: path.join(folder, `${name}-${pass}-${colorScheme}.png`), animations: "disabled" });
      }
    }
  }
  console.log(folder);
} finally {
  await browser.close();
  await rig.close();
  await ran.close();
}
