// The `exec` step, with real worker processes.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { post, Sqs } from "./support/network.mjs";
import { folder, millrace, root, run, until } from "./support/program.mjs";

const worker = `
import json, os, sys, time
for line in sys.stdin:
    message = json.loads(line)
    order = message["body"].get("do")
    if order == "crash": os._exit(3)
    if order == "hang": time.sleep(600)
    if order == "chatter": print("a secret diagnosis")
    if order == "dawdle": time.sleep(0.1)
    seen = {"pid": os.getpid(), "arguments": sys.argv[1:], "mode": os.environ["MODE"], "request": message}
    print(json.dumps(message["body"].get("reply") or {"id": message["id"], "body": seen}))
`;

const command = `{command: [python3, worker.py, "$HOME; a b"], workers: 1, env: {MODE: live}}`;
const withWorker = (t, yaml) => run(t, yaml, { cwd: folder(t, { "worker.py": worker }) });
const answering = (name, exec, policy = "") => `
  ${name}:
    trigger: {http: /${name}}
    steps:
      - {exec: ${exec}, on_error: [{respond: {status: 500, body: "{{ error }}"}}], ${policy}}
      - respond: {body: "{{ body }}"}`;

test("the example workers add tax, and refuse an order with no total", async (t) => {
  const example = (program, file) => JSON.stringify([program, join(root, "examples/workers", file)]);
  const pipelines = answering("python", example("python3", "tax.py")) + answering("node", example("node", "tax.mjs"));
  const { http } = await run(t, `pipelines:${pipelines}`);
  for (const url of [`${http}/python`, `${http}/node`]) {
    assert.deepEqual((await post(url, '{\r\n"total": 12.5, "note": "é\\n😀"\r\n}')).json, { total: 12.5, note: "é\n😀", tax: 2.5 });
    assert.equal((await post(url, {})).json.message, "an order needs a numeric total");
    const large = { total: 5, note: "x".repeat(900_000) };
    assert.deepEqual((await post(url, large)).json, { ...large, tax: 1 });
  }
});

test("a worker lives on, and one that misbehaves fails only its message and is replaced", async (t) => {
  const service = await withWorker(t, `pipelines:${answering("work", command)}`);
  const ask = async (body) => (await post(`${service.http}/work`, body)).json;
  let { pid } = await ask({});
  assert.equal((await ask({ reply: { error: "no" } })).message, "no");
  assert.equal((await ask({ reply: { error: "no database", unavailable: true } })).type, "Service Unavailable");
  assert.equal((await ask({})).pid, pid);
  for (const [body, cause] of [
    [{ do: "crash" }, /exited with status 3/],
    [{ do: "chatter" }, /not a JSON object/],
    [{ reply: { id: 0 } }, /another message/],
    [{ reply: { total: 1 } }, /a key other than/],
  ]) {
    const [failed, next] = await Promise.all([ask(body), ask({})]);
    assert.match(failed.message, cause);
    assert.ok(next.pid);
    assert.ok(!existsSync(`/proc/${pid}`));
    ({ pid } = await ask({}));
  }
  process.kill(pid, "SIGKILL");
  await service.logged(/an idle worker will be replaced/);
  ({ pid } = await ask({}));
  assert.equal(await service.stop(), 0);
  assert.ok(!existsSync(`/proc/${pid}`));
  assert.doesNotMatch(service.stderr, /secret/);
});

test("a hung worker is replaced, and waiting for a free one is not timed", async (t) => {
  const { http } = await withWorker(t, `pipelines:${answering("work", command, "timeout: 2s")}`);
  const orders = ["hang", "dawdle", "dawdle", "dawdle"];
  const [hung, ...others] = await Promise.all(orders.map((order) => post(`${http}/work`, { do: order })));
  assert.match(hung.json.message, /did not end within 2s/);
  assert.deepEqual(others.map(({ status }) => status), [200, 200, 200]);
});

test("a worker sees the whole message, and can set attributes or drop it", async (t) => {
  const service = await withWorker(t, `
queues: {jobs: {fifo: true, content_dedup: true}}
pipelines:
  work:
    trigger: {sqs: jobs}
    steps:
      - exec: ${command}
      - set: {attributes: attributes}
      - print
`);
  const sqs = new Sqs(service.broker);
  const more = () => ({ MessageGroupId: "g", MessageAttributes: { shop: { DataType: "String", StringValue: "north" } } });
  await sqs.send("jobs.fifo", [{ reply: { drop: true } }, { reply: { attributes: { seen: "yes" } } }, { n: 1 }], more);
  const [marked, seen] = await service.prints(2);
  assert.deepEqual(marked.attributes, { seen: "yes" });
  assert.deepEqual([seen.arguments, seen.mode], [["$HOME; a b"], "live"]);
  assert.deepEqual([seen.request.body, seen.request.attributes], [{ n: 1 }, { shop: "north" }]);
  assert.equal(seen.request.meta.messageGroupId, "g");
  await until("an empty queue", async () => (await sqs.depth("jobs.fifo")) === 0);
});

test("a command that cannot run is refused at the start", async (t) => {
  const file = (exec) => `pipelines: {p: {trigger: {schedule: {every: 1h}}, steps: [{exec: ${exec}}]}}`;
  const cwd = folder(t, { "words.yaml": file("python3 worker.py"), "missing.yaml": file("[./missing]") });
  assert.match((await millrace(["check", "words.yaml"], { cwd })).stderr, /write it as a list/);
  const { status, stderr } = await millrace(["run", "missing.yaml", "--console", "127.0.0.1:0"], { cwd });
  assert.notEqual(status, 0);
  assert.match(stderr, /cannot run `.\/missing`/);
});
