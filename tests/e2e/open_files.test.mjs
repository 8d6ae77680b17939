import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { connect } from "node:net";
import { test } from "node:test";
import { post, serve, Sqs } from "./support/network.mjs";
import { broker, folder, run, until } from "./support/program.mjs";

async function runWithOpenFiles(t, most, yaml) {
  // UBSan opens a pipe to check a virtual call, and reports a fault when it cannot.
  const cwd = folder(t, { suppressions: "vptr:millrace\n" });
  const service = await run(t, yaml, { cwd, env: { UBSAN_OPTIONS: `suppressions=${cwd}/suppressions` } });
  execFileSync("prlimit", [`--pid=${service.child.pid}`, `--nofile=${most}`]);
  return service;
}

test("a relay with few open files loses nothing, and dead-letters nothing", async (t) => {
  const remote = await broker(t, { args: ["--memory"] });
  const sqs = new Sqs(remote.broker);
  for (const queue of ["dead", "out"]) await sqs.create(queue);
  const policy = { deadLetterTargetArn: "arn:aws:sqs:us-east-1:000000000000:dead", maxReceiveCount: 3 };
  await sqs.create("in", { VisibilityTimeout: "10", RedrivePolicy: JSON.stringify(policy) });
  const crm = await serve(t, (_request, response) => setTimeout(() => response.end("{}"), 20));
  const relay = await runWithOpenFiles(
    t,
    40,
    `
connections: {default: {endpoint: "${remote.broker}", region: us-east-1}}
pipelines:
  relay:
    trigger: {sqs: in}
    steps: [{http: "${crm}", into: reply}, {sqs_send: out}]
`,
  );
  const bodies = Array.from({ length: 1500 }, (_, id) => ({ id }));
  await sqs.send("in", bodies);
  await until(() => `the relay; its log is:\n${relay.stderr}`, async () => (await sqs.depth("in")) === 0);
  assert.equal(new Set((await sqs.take("out")).map(({ Body }) => Body)).size, bodies.length);
  assert.equal(await relay.stop(), 0, relay.stderr);
});

test("callers that take every open file are served again once they leave", async (t) => {
  const service = await runWithOpenFiles(t, 48, "queues: {q: {}}\npipelines: {p: {trigger: {http: /a}, steps: [{sqs_send: q}]}}");
  const crowd = Array.from({ length: 80 }, () => connect(new URL(service.http).port, "127.0.0.1").on("error", () => {}));
  await service.logged(/open files/i);
  for (const socket of crowd) socket.destroy();
  assert.equal((await post(`${service.http}/a`, {})).status, 200);
  assert.equal(await new Sqs(service.broker).depth("q"), 1);
});
