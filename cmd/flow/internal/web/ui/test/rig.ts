import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";

export type Files = Record<string, string>;

const binary = process.env.FLOW_BINARY ?? "flow";

/** A git repository with a plan, and the real program to run in it. */
export class Rig {
  private readonly root = fs.mkdtempSync(path.join(os.tmpdir(), "flow-canvas-"));
  readonly dir = path.join(this.root, "project");
  // The environment decides who is an agent, so nothing of the caller's is passed on.
  private readonly options = {
    cwd: this.dir,
    env: {
      PATH: [path.dirname(binary), path.join(this.root, "bin"), process.env.PATH].join(path.delimiter),
      HOME: this.root,
      USER: "sam",
      GIT_CONFIG_NOSYSTEM: "1",
    },
  };
  private readonly started: (() => Promise<void>)[] = [];

  constructor(files: Files) {
    for (const [file, text] of Object.entries(files)) this.write(file, text);
    for (const args of [
      "init -q -b main",
      "config user.name sam",
      "config user.email sam@example.com",
      "config gc.auto 0",
      "add -A",
      "commit -qm plan",
    ])
      this.git(...args.split(" "));
  }

  git(...args: string[]) {
    execFileSync("git", args, this.options);
  }

  write(file: string, text: string | Buffer) {
    fs.mkdirSync(path.dirname(path.join(this.dir, file)), { recursive: true });
    fs.writeFileSync(path.join(this.dir, file), text);
  }

  /** Puts a script on the PATH. */
  install(name: string, script: string) {
    this.write(`../bin/${name}`, `#!/bin/sh\n${script}\n`);
    fs.chmodSync(path.join(this.root, "bin", name), 0o755);
  }

  read = (file: string) => fs.readFileSync(path.join(this.dir, file), "utf8");

  has = (file: string) => fs.existsSync(path.join(this.dir, file));

  /** Saves a file as an editor would, with one piece of it replaced. */
  replace(file: string, from: string, to: string) {
    if (!this.read(file).includes(from)) throw new Error(`${file} does not have ${from}`);
    this.write(file, this.read(file).replace(from, to));
  }

  /** Runs a command that must work, or leave a draft pending. */
  flow(args: string[], input?: string) {
    const { status, stdout, stderr } = spawnSync(binary, [...args, "--json"], {
      ...this.options,
      input,
      encoding: "utf8",
      maxBuffer: 1 << 26,
    });
    if (status !== 0 && status !== 4) throw new Error(`flow ${args.join(" ")}: ${stdout}${stderr}`);
    return JSON.parse(stdout) as {
      draft: string;
      entry: string;
      revision: string;
      state: string;
      revisions: { message: string; author: string; approvers: string[] }[];
      drafts: { state: string; standing?: string }[];
      discarded?: { verdicts: { message: string }[] }[];
    };
  }

  /** An agent's draft that replaces one piece of a file. */
  propose(message: string, file: string, from: string, to: string, ...more: string[]) {
    const base = this.flow(["status"]).revision;
    return this.flow(
      ["propose", "--as", "builder", "--base", base, "-m", message, "--put", `${file}=-`, ...more],
      this.read(file).replace(from, to),
    ).draft;
  }

  /** Starts a command that goes on until it is stopped. */
  start(...args: string[]) {
    const child = spawn(binary, args, { ...this.options, stdio: ["ignore", "pipe", "ignore"] });
    const ended = once(child, "exit");
    const stop = async () => {
      child.kill("SIGINT");
      await ended;
    };
    this.started.push(stop);
    return { lines: readline.createInterface(child.stdout), stop, ended, child };
  }

  async serve(...args: string[]) {
    const { lines, stop } = this.start("serve", "--json", "--addr", "127.0.0.1:0", ...args);
    const [line] = (await once(lines, "line")) as [string];
    return { url: new URL((JSON.parse(line) as { url: string }).url), stop };
  }

  async close() {
    await Promise.all(this.started.map((stop) => stop()));
    fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 10 });
  }
}
