import fs from "node:fs";
import path from "node:path";
import { chromium, firefox } from "playwright-core";

const programs = { chromium: ["chromium", "chromium-browser", "google-chrome"], firefox: ["firefox-esr", "firefox"] };
export type BrowserName = keyof typeof programs;

/** Starts the system's browser, or the one that CHROMIUM or FIREFOX names. */
export function launch(name: BrowserName = "chromium") {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const candidates = programs[name].flatMap((program) => folders.map((folder) => path.join(folder, program)));
  const executablePath = process.env[name.toUpperCase()] ?? candidates.find((file) => fs.existsSync(file));
  if (!executablePath) throw new Error(`There is no ${name} on the PATH. Install it, or name it with ${name.toUpperCase()}.`);
  if (name === "chromium") return chromium.launch({ executablePath });
  // This channel speaks WebDriver BiDi to an ordinary Firefox. Without it, Playwright needs a patched build of its own.
  // With no names to look up, Firefox's own services stay off the network.
  return firefox.launch({
    executablePath,
    channel: "moz-firefox",
    firefoxUserPrefs: { "network.dns.disabled": true, "ui.prefersReducedMotion": 1 },
  });
}

export const viewport = { width: 1360, height: 850 };
