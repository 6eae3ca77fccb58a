// Builds flow and one of the programs in test/, and runs it: test [NAME...], bench or screenshots [FOLDER].
import { build } from "esbuild";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import process from "node:process";

const [job, ...args] = process.argv.slice(2);
const out = path.resolve("node_modules/.cache/flow");
const flow = process.env.FLOW_BINARY ?? path.join(out, "flow");
if (!process.env.FLOW_BINARY)
  execFileSync("go", ["build", "-o", flow, "./cmd/flow"], { cwd: "../../../../..", stdio: "inherit" });

const wanted = (file) => file.endsWith(".test.ts") && (args.length === 0 || args.includes(path.basename(file, ".test.ts")));
const sources = job === "test" ? fs.readdirSync("test").filter(wanted) : [`${job}.ts`];
await build({
  entryPoints: sources.map((file) => path.join("test", file)),
  outdir: out,
  outExtension: { ".js": ".mjs" },
  bundle: true,
  packages: "external",
  platform: "node",
  format: "esm",
  sourcemap: "inline",
});
const built = sources.map((file) => path.join(out, file.replace(/\.ts$/, ".mjs")));
const command = job === "test" ? ["--test", "--test-reporter=spec", "--test-concurrency=2", ...built] : [...built, ...args];
const { status } = spawnSync(process.execPath, ["--enable-source-maps", ...command], {
  stdio: "inherit",
  env: { ...process.env, FLOW_BINARY: flow },
});
process.exit(status ?? 1);
