// Times the page on plans of several sizes. It is not a test: it fails only when something never appears.
import os from "node:os";
import type { Page } from "playwright-core";
import { launch, viewport } from "./browser";
import { large, stepFile } from "./plans";
import { Rig } from "./rig";

const repeats = 11;
const at = (share: number, times: number[]) =>
  Math.round(times.toSorted((a, b) => a - b)[Math.round(share * (times.length - 1))] ?? NaN);

/** From the start of an action to the end of the first frame in which an element matches, or no longer does. */
async function timed(page: Page, selector: string, present: boolean, action: () => unknown) {
  const watch = await page.evaluateHandle(
    ({ selector, present }) => ({
      drawn: new Promise<number>((resolve) => {
        const observer = new MutationObserver(() => {
          if ((document.querySelector(selector) !== null) !== present) return;
          observer.disconnect();
          requestAnimationFrame(() => setTimeout(() => resolve(Date.now())));
        });
        observer.observe(document.body, { subtree: true, childList: true, attributes: true });
      }),
    }),
    { selector, present },
  );
  const start = Date.now();
  await action();
  const end = await watch.evaluate(({ drawn }) => drawn);
  await page.waitForTimeout(1000);
  return end - start;
}

async function repeated(measure: (i: number) => Promise<number>) {
  const times = [];
  for (let i = 0; i < repeats; i++) times.push(await measure(i));
  return `${at(0.5, times)} (${at(1, times)})`;
}

/** The times between frames while the canvas is dragged, 6 pixels a frame. */
async function panning(page: Page) {
  const times = await page.evaluate(async () => {
    const mouse = (type: string, i: number) =>
      new MouseEvent(type, { bubbles: true, view: window, clientX: 400, clientY: 800 - 6 * i });
    const frames: number[] = [];
    document.querySelector(".react-flow__pane")?.dispatchEvent(mouse("mousedown", 0));
    for (let i = 1; i <= 120; i++) {
      dispatchEvent(mouse("mousemove", i));
      frames.push(await new Promise(requestAnimationFrame));
    }
    dispatchEvent(mouse("mouseup", 120));
    return frames.slice(1).map((time, i) => time - (frames[i] ?? time));
  });
  return `${at(0.5, times)} (${at(0.95, times)})`;
}

async function measure(page: Page, rig: Rig, steps: number) {
  const id = `part-${steps / 2}`;
  const { url } = await rig.serve();
  rig.flow(["status"]);
  const start = Date.now();
  await page.goto(url.href);
  await page.locator(".minimap").waitFor();
  const open = Date.now() - start;
  await page.waitForTimeout(2000);
  const whole = await panning(page);

  rig.write(stepFile(id), "# Title 0\n");
  await page.getByRole("combobox").fill(id);
  await page.keyboard.press("Enter");
  await page.locator(`[data-id="${id}"]`).getByText("Title 0").waitFor();
  await page.waitForTimeout(2000);
  const save = (front: string, title: string) =>
    timed(page, `.react-flow__node[aria-label^="${title},"]`, true, () =>
      rig.write(stepFile(id), `---\n${front}\n---\n# ${title}\n`),
    );
  const text = await repeated((i) => save("needs: []", `Text ${i}`));
  const edge = await repeated((i) => save(`needs: [part-${steps / 2 - 1 - i}]`, `Edge ${i}`));
  await page
    .getByRole("button", { name: /^Disconnect/ })
    .first()
    .click();
  await page.locator("[data-kind=removed]").waitFor({ state: "attached" });
  const edit = await repeated((i) =>
    timed(page, "[data-kind=removed]", i % 2 === 1, () => page.keyboard.press(i % 2 ? "Control+y" : "Control+z")),
  );
  return { open, "save: text": text, "save: edge": edge, edit, "frame, all": whole, "frame, close": await panning(page) };
}

const browser = await launch();
const rows: Record<string, object> = {};
for (const steps of process.argv.length > 2 ? process.argv.slice(2).map(Number) : [50, 1000, 10_000]) {
  const rig = new Rig(large(steps));
  const page = await browser.newPage({ viewport });
  try {
    rows[`${steps} steps`] = await measure(page, rig, steps);
  } finally {
    await page.close();
    await rig.close();
  }
}
console.log(
  `Milliseconds, in Chromium ${browser.version()}, on ${os.availableParallelism()} cores with a load of ${os.loadavg()[0]?.toFixed(1) ?? "?"}`,
);
console.table(rows);
await browser.close();
