// `run` and `check` as a user meets them: files, exit statuses, sockets and signals.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { post, serve, Sqs } from "./support/network.mjs";
import { folder, millrace, Process, program, root, run, until } from "./support/program.mjs";

const intake = `
queues: {orders: {}}
pipelines:
  intake:
    trigger: {http: /orders}
    steps: [{sqs_send: orders}]
`;
const worker = `
  worker:
    trigger: {sqs: orders}
    steps: [print]
`;

test("the demo ends by itself, and shows what became of each order", async () => {
  const demo = new Process([], { command: join(root, "demo/run"), env: { MILLRACE: program } });
  assert.equal(await demo.ended, 0, demo.stderr);
  assert.match(demo.stdout, /"total":-5\}\n +→ 422 .*total must be positive/);
  assert.match(demo.stdout, /"id":1,.*"tax":22.8/);
  assert.match(demo.stdout, /orders-dead\D+1/);
  assert.match(demo.stdout, /What to try next/);
});

test("a wrong file gets every problem, and starts nothing", async (t) => {
  const cwd = folder(t, { "wrong.yaml": "queues:\n  orders: {fifo: 2, dely: 1s}\n" });
  for (const command of ["check", "run"]) {
    const { status, stdout, stderr } = await millrace([command, "wrong.yaml"], { cwd });
    assert.equal(status, 2);
    assert.equal(stdout, "");
    assert.match(stderr, /^wrong.yaml:2:18: .*true or false\nwrong.yaml:2:21: .*did you mean `delay`/);
  }
  assert.ok(!existsSync(join(cwd, "millrace-data")));
});

test("bad usage names the cause", async (t) => {
  const cwd = folder(t, { "a.yaml": intake });
  for (const [args, cause] of [
    [["chek", "a.yaml"], /did you mean `check`/],
    [["check", "missing.yaml"], /missing.yaml/],
    [["run", "a.yaml", "--grace", "soon"], /--grace takes a duration/],
    [["run", "a.yaml", "--http", "127.0.0.1:99999"], /port/i],
  ]) {
    const { status, stderr } = await millrace(args, { cwd });
    assert.equal(status, 2, stderr);
    assert.match(stderr, cause);
  }
});

test("an order that was answered with 200 survives kill -9", async (t) => {
  const first = await run(t, intake);
  const replies = await Promise.all([1, 2, 3].map((id) => post(`${first.http}/orders`, { id })));
  await first.stop("SIGKILL");
  assert.ok(replies.every(({ status }) => status === 200));

  const second = await run(t, intake + worker, { cwd: first.cwd });
  assert.deepEqual((await second.prints(3)).map(({ id }) => id).sort(), [1, 2, 3]);
  assert.equal(await second.stop(), 0);
});

test("only what the file needs is opened", async (t) => {
  const service = await run(t, "pipelines: {tick: {trigger: {schedule: 1h}, steps: [print]}}");
  await service.prints(1);
  assert.equal(service.broker, undefined);
  assert.equal(service.http, undefined);
  assert.equal(await service.stop(), 0);
});

test("an endless script is stopped, and holds up no other message", async (t) => {
  const service = await run(
    t,
    `
queues: {jobs: {}}
pipelines:
  work:
    trigger: {sqs: jobs}
    steps:
      - {function: "while (body.spin);", timeout: 4s}
      - print
`,
  );
  const sqs = new Sqs(service.broker);
  await sqs.send("jobs", [{ spin: true }, { id: 1 }, { id: 2 }]);
  await service.prints(2);
  assert.doesNotMatch(service.stderr, /Script Timeout/);
  await service.logged(/Script Timeout/);
  assert.equal(await sqs.depth("jobs"), 1);
});

test("a request that has begun is finished on SIGTERM", async (t) => {
  let answer;
  const crm = await serve(t, (_request, response) => (answer = () => response.end('{"tier":"gold"}')));
  const service = await run(t, `pipelines: {p: {trigger: {http: /a}, steps: [{http: "${crm}"}, respond]}}`);
  const reply = post(`${service.http}/a`, {});
  await until("the call", () => answer);
  const stopped = service.stop();
  await service.logged(/stopping/);
  answer();
  assert.deepEqual((await reply).json, { tier: "gold" });
  assert.equal(await stopped, 0);
});

test("a page on another site cannot post to a trigger on loopback", async (t) => {
  const service = await run(t, intake);
  assert.equal((await post(`${service.http}/orders`, {}, { Origin: "https://example.com" })).status, 403);
  assert.equal(await new Sqs(service.broker).depth("orders"), 0);
});

test("--local runs a file that was written for AWS", async (t) => {
  const yaml = `
connections:
  default: {region: eu-west-1, role_arn: "\${ROLE}"}
queues:
  orders: {url: "https://sqs.eu-west-1.amazonaws.com/123456789012/orders"}
pipelines:${worker}`;
  const service = await run(t, yaml, { args: ["--local"] });
  await new Sqs(service.broker).send("orders", [{ id: 1 }]);
  assert.deepEqual(await service.prints(1), [{ id: 1 }]);
});

test("a function's file is found beside the pipeline file", async (t) => {
  const cwd = folder(t, { "lib/tax.js": "\uFEFFreturn {tax: body.total / 5};\r\n" });
  const service = await run(t, "pipelines: {p: {trigger: {http: /a}, steps: [{function: {file: lib/tax.js}}, respond]}}", {
    cwd,
  });
  assert.deepEqual((await post(`${service.http}/a`, { total: 10 })).json, { tax: 2 });
});

test("a message stays on its queue when standard output is gone", async (t) => {
  const service = await run(t, intake + worker);
  service.child.stdout.destroy();
  await post(`${service.http}/orders`, {});
  await service.logged(/failed at print/);
  assert.equal(await new Sqs(service.broker).depth("orders"), 1);
});
