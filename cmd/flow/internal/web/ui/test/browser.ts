import fs from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";

/** Starts the system's Chromium, or the one that CHROMIUM names. */
export function launch() {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const candidates = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    folders.map((folder) => path.join(folder, name)),
  );
  const executablePath = process.env.CHROMIUM ?? candidates.find((file) => fs.existsSync(file));
  if (!executablePath) throw new Error("There is no chromium on the PATH. Install it, or name it with CHROMIUM.");
  return chromium.launch({ executablePath });
}

export const viewport = { width: 1360, height: 850 };
