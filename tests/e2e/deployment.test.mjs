// The program as it is deployed. The command lines in packaging/ get a test's own paths and addresses.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { aws } from "./support/aws.mjs";
import { folder, millrace, root, run, until } from "./support/program.mjs";

const read = (name) => readFileSync(join(root, "packaging", name), "utf8");
const commandLines = {
  "millrace.service": (text) => text.match(/^ExecStart=\S+ (.*)/m)[1].split(" "),
  Dockerfile: (text) => JSON.parse(text.match(/^CMD (.*)/m)[1]),
  "kubernetes.yaml": (text) => JSON.parse(text.match(/args: (\[[^\]]*\])/)[1]),
};
const probes = [...read("kubernetes.yaml").matchAll(/httpGet: \{path: (\S+),/g)].map(([, path]) => path);

async function tryCommandLine(t, name, commandLineIn) {
  const world = await aws(t);
  await world.sqs.create("orders");
  const [command, file, ...flags] = commandLineIn(read(name));
  assert.deepEqual([command, file], ["run", "/etc/millrace/millrace.yaml"]);
  const cwd = folder(t);
  const args = flags.map((flag) => flag.replace(/^0\.0\.0\.0:\d+$/, "127.0.0.1:0").replace("/var/lib/millrace", cwd));
  const yaml = `${world.connections}pipelines: {p: {trigger: {sqs: {queue: orders, wait_time: 1s}}, steps: [print]}}`;
  const service = await run(t, yaml, { args, cwd });
  assert.equal(probes.length, 2);
  for (const path of probes) await until(path, async () => (await fetch(service.console + path)).ok);
  assert.equal(await service.stop(), 0);
}

test("each command line starts, answers both probes and stops cleanly", { concurrency: true }, async (t) => {
  const each = ([name, commandLineIn]) => t.test(name, (inner) => tryCommandLine(inner, name, commandLineIn));
  await Promise.all(Object.entries(commandLines).map(each));
});

test("no library is loaded from the folder that the program is run in", async (t) => {
  const cwd = folder(t, { "libz.so.1": "not a library" });
  const { status, stderr } = await millrace(["--version"], { cwd });
  assert.equal(status, 0, stderr);
});
