// Builds the page into ../dist, which the program embeds. With --check, only compares.
import { build } from "esbuild";
import console from "node:console";
import fs from "node:fs";
import path from "node:path";
import process from "node:process";

const dist = path.resolve("../dist");
const { outputFiles, metafile } = await build({
  entryPoints: { app: "src/main.tsx", style: "src/styles/index.css", index: "src/index.html", icon: "src/icon.svg" },
  loader: { ".html": "copy", ".svg": "copy" },
  outdir: dist,
  bundle: true,
  minify: true,
  format: "esm",
  charset: "utf8",
  target: ["chrome123", "firefox125", "safari17.5"],
  legalComments: "none",
  metafile: true,
  write: false,
});
const files = new Map(outputFiles.map((file) => [path.basename(file.path), file.text]));
files.set("NOTICES.txt", notices());

if (process.argv.includes("--check")) {
  const held = new Map(fs.readdirSync(dist).map((name) => [name, fs.readFileSync(path.join(dist, name), "utf8")]));
  const differing = [...new Set([...held.keys(), ...files.keys()])].filter((name) => held.get(name) !== files.get(name));
  if (differing.length > 0) {
    console.error(`The bundle does not match its source: ${differing.join(", ")}. Run "npm run build" and commit the result.`);
    process.exit(1);
  }
} else {
  fs.rmSync(dist, { recursive: true, force: true });
  fs.mkdirSync(dist);
  for (const [name, text] of files) fs.writeFileSync(path.join(dist, name), text);
}

// The licences of each package that has bytes in the bundle, and of those that dagre's build holds inside it.
function notices() {
  const used = Object.values(metafile.outputs).flatMap((output) =>
    Object.entries(output.inputs).filter(([, input]) => input.bytesInOutput > 0),
  );
  const folders = used.flatMap(([file]) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []);
  const sections = [...new Set([...folders, "node_modules/@dagrejs/graphlib"])].sort().map((folder) => {
    const { name, version, license } = JSON.parse(fs.readFileSync(path.join(folder, "package.json"), "utf8"));
    // This one is published from React's repository, without a copy of its licence.
    const home = name === "react-compiler-runtime" ? "node_modules/react" : folder;
    const file = fs.readdirSync(home).find((entry) => /^licen[cs]e/i.test(entry));
    if (!file) throw new Error(`${name} has no licence file`);
    return `${name} ${version} (${license})\n\n${fs.readFileSync(path.join(home, file), "utf8").trim()}\n`;
  });
  return ["The page of `flow serve` includes these packages.\n", ...sections].join(`\n${"-".repeat(80)}\n`);
}
