// Starts the real program, as a user would, and cleans up after each test.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const root = join(import.meta.dirname, "../../../");
export const program = resolve(process.env.MILLRACE ?? join(root, "build/millrace"));

/** Nothing of the caller's AWS set-up or proxy may reach a test. */
export function environment(extra = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^AWS_|^MILLRACE_|_proxy$/i.test(name));
  return {
    ...Object.fromEntries(inherited),
    AWS_EC2_METADATA_DISABLED: "true",
    AWS_ACCESS_KEY_ID: "test",
    AWS_SECRET_ACCESS_KEY: "test",
    AWS_CONFIG_FILE: "/dev/null",
    AWS_SHARED_CREDENTIALS_FILE: "/dev/null",
    ...extra,
  };
}

/** Gives the first truthy result of `condition`. `what` is text, or a function that gives it. */
export async function until(what, condition, seconds = 60) {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    const result = await condition();
    if (result) return result;
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${typeof what === "function" ? what() : what}`);
    await sleep(20);
  }
}

/** A folder holding `files` (texts, by path), which goes when the test ends. */
export function folder(t, files = {}) {
  const path = mkdtempSync(join(tmpdir(), "millrace-"));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(path, name)), { recursive: true });
    writeFileSync(join(path, name), text);
  }
  t.after(() => rmSync(path, { recursive: true, force: true, maxRetries: 5 }));
  return path;
}

export class Process {
  stdout = "";
  stderr = "";

  constructor(args, { cwd, env, input, command = program } = {}) {
    this.child = spawn(command, args, { cwd, env: environment(env) });
    this.child.stdout.setEncoding("utf8").on("data", (text) => (this.stdout += text));
    this.child.stderr.setEncoding("utf8").on("data", (text) => (this.stderr += text));
    // A program that ends early does not read its input.
    this.child.stdin.on("error", () => {}).end(input);
    this.ended = once(this.child, "close").then(([status, signal]) => (this.status = status ?? signal));
  }

  /** Waits for a line of the log, and gives its match. */
  logged(pattern, seconds) {
    const missing = () => `${pattern} in:\n${this.stderr}`;
    const look = () => {
      const match = this.stderr.match(pattern);
      if (!match && this.status !== undefined) throw new Error(`it ended with ${this.status} before ${missing()}`);
      return match;
    };
    return until(missing, look, seconds);
  }

  /** The JSON lines that `print` steps have written so far. */
  get printed() {
    return this.stdout.split("\n").slice(0, -1).map(JSON.parse);
  }

  /** Waits for `count` of them. */
  async prints(count) {
    await until(
      () => `${count} printed lines; the log is:\n${this.stderr}`,
      () => this.printed.length >= count,
    );
    return this.printed;
  }

  /** Gives the exit status, or the signal's name. */
  stop(signal = "SIGTERM") {
    this.child.kill(signal);
    return this.ended;
  }
}

/** Runs a command to its end. Gives its `status`, `stdout` and `stderr`. */
export async function millrace(args, options) {
  const command = new Process(args, options);
  await command.ended;
  return command;
}

/** Starts a command that goes on until it is stopped, at the latest when the test ends. */
export function start(t, args, options) {
  const service = new Process(args, options);
  t.after(() => service.stop("SIGKILL"));
  return service;
}

/** Adds free ports for those of `flags` that `args` does not give. */
function withFreePorts(args, flags) {
  return [...args, ...flags.filter((flag) => !args.includes(flag)).flatMap((flag) => [flag, "127.0.0.1:0"])];
}

async function ready(service, line) {
  await service.logged(line);
  const url = (what) => service.stderr.match(new RegExp(`${what} listening on (https?://[\\w.:[\\]-]+)`))?.[1];
  return Object.assign(service, { broker: url("broker"), http: url("http triggers"), console: url("console") });
}

/** `millrace run` on `yaml`, saved as `millrace.yaml` in `cwd`. Once ready it has `broker`, `http` and `console` URLs. */
export async function run(t, yaml, { args = [], env, cwd = folder(t) } = {}) {
  const file = join(cwd, "millrace.yaml");
  writeFileSync(file, yaml);
  const flags = withFreePorts(args, ["--broker", "--http", "--console"]);
  const service = start(t, ["run", "millrace.yaml", ...flags], { cwd, env });
  return Object.assign(await ready(service, /ready: /), { cwd, file });
}

/** `millrace broker`, with its data in `cwd`. */
export async function broker(t, { args = [], env, cwd = folder(t) } = {}) {
  const service = start(t, ["broker", ...withFreePorts(args, ["--listen", "--console"])], { cwd, env });
  return Object.assign(await ready(service, /ready: /), { cwd });
}
