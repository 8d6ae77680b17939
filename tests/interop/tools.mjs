// The programs and libraries that `tests/interop/run` installs.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { join } from "node:path";
import { Process, root } from "../e2e/support/program.mjs";

const tools = join(root, "build/interop");

export const fromConda = (path) => join(tools, "conda", path);
export const fromNpm = createRequire(join(tools, "package.json"));
export const beside = (name) => join(root, "tests/interop", name);
export const debianPython = "/usr/bin/python3";

/** Runs a client whose every AWS call goes to `endpoint`, and gives what it printed. It must succeed. */
export async function client(endpoint, command, args, { cwd, env } = {}) {
  const aws = { AWS_ENDPOINT_URL: endpoint, AWS_DEFAULT_REGION: "us-east-1", AWS_PAGER: "" };
  const running = new Process(args, { command, cwd, env: { ...aws, ...env } });
  assert.equal(await running.ended, 0, running.stdout + running.stderr);
  return running.stdout.trim();
}

/** The AWS CLI. */
export async function aws(endpoint, ...args) {
  return JSON.parse((await client(endpoint, fromConda("bin/aws"), args)) || "{}");
}
