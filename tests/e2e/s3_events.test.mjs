// The `s3_events` trigger, on the embedded broker and a stand-in for S3.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { Sqs } from "./support/network.mjs";
import { run, until } from "./support/program.mjs";
import { fakeS3, s3Event, snsEnvelope } from "./support/s3.mjs";

async function reading(t, objects, settings, steps = "[print]") {
  const s3 = await fakeS3(t, objects);
  const yaml = `
queues: {events: {}, out: {fifo: true}}
pipelines:
  load:
    trigger: {s3_events: {queue: events, ${settings}}}
    steps: ${steps}
`;
  const service = await run(t, yaml, { env: s3.env });
  const sqs = new Sqs(service.broker);
  const left = (count) => until(`${count} events left`, async () => (await sqs.depth("events")) === count);
  return { s3, service, sqs, left };
}

const numbers = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);
const lines = (from, to) => numbers(from, to).map((n) => `{"n":${n}}\n`).join("");

test("an object is read however its event came, with its key decoded once", async (t) => {
  const key = "in/a b+c:%20.csv";
  const objects = { [`uploads/${key}`]: "id\n1\n", "uploads/old.gz?versionId=v1": gzipSync("id\n2\n") };
  const steps = "[{set: {key: meta.s3.key}}, print]";
  const { s3, service, sqs, left } = await reading(t, objects, "encoding: csv, concurrency: 1", steps);
  const event = s3Event("in/a+b%2Bc%3A%2520.csv");
  const testEvent = { Service: "Amazon S3", Event: "s3:TestEvent", Bucket: "uploads" };
  const bridged = { source: "aws.s3", "detail-type": "Object Created", detail: { bucket: { name: "uploads" }, object: { key } } };
  const removal = s3Event("gone", { eventName: "ObjectRemoved:Delete" });
  await sqs.send("events", [event, snsEnvelope(event), bridged, testEvent, snsEnvelope(testEvent), removal]);
  await left(0);
  await sqs.send("events", [s3Event("old.gz", { versionId: "v1" })]);
  assert.deepEqual(await service.prints(4), [...Array(3).fill({ id: "1", key }), { id: "2", key: "old.gz" }]);
  assert.equal(s3.requests.length, 4);
});

test("an object that fails is never acknowledged, even by an earlier `sqs_delete`", async (t) => {
  const cases = {
    missing: [undefined, /GetObject in the bucket uploads failed/],
    broken: [`${lines(0, 12_000)}{"diagnosis`, /line 12001/],
    cut: [gzipSync(lines(0, 100)).subarray(0, -12), /gzip/],
    bomb: [gzipSync(Buffer.alloc(20_000_000, "\n")), /inflates to more than 1048576 bytes.*max_object_size/],
    large: [Buffer.alloc(2_000_000, "\n"), /holds more than 1048576 bytes/],
  };
  const objects = Object.entries(cases).flatMap(([key, [content]]) => (content ? [[`uploads/${key}`, content]] : []));
  const settings = "encoding: json_lines, bucket: uploads, max_object_size: 1MiB, auto_delete: false";
  const { s3, service, sqs, left } = await reading(t, Object.fromEntries(objects), settings, "[sqs_delete]");
  s3.objects["uploads/good"] = lines(0, 3);
  const failing = [...Object.keys(cases).map((key) => s3Event(key)), s3Event("a", { bucket: "payroll" }), { n: 1 }];
  await sqs.send("events", [...failing, s3Event("good")]);
  for (const [, cause] of Object.values(cases)) await service.logged(cause);
  await service.logged(/a bucket that `bucket` does not list/);
  await service.logged(/not an S3 event/);
  await left(failing.length);
  assert.ok(!s3.requests.includes("GET payroll/a"));
  assert.doesNotMatch(service.stderr, /diagnosis/);
});

test("records flow before the download ends, and the event stays hidden meanwhile", async (t) => {
  const { promise: finishing, resolve: finish } = Promise.withResolvers();
  async function* slowly() {
    yield gzipSync(lines(0, 1500));
    await finishing;
    yield gzipSync(lines(1500, 1600));
  }
  const { s3, service, sqs, left } = await reading(t, { "uploads/slow": slowly }, "encoding: json_lines, visibility_timeout: 2s");
  await sqs.send("events", [s3Event("slow")]);
  await service.prints(1000);
  await sleep(2500);
  finish();
  await left(0);
  assert.deepEqual((await service.prints(1600)).map(({ n }) => n), numbers(0, 1600));
  assert.equal(s3.requests.length, 1);
});

test("an object that is read again sends nothing twice to a FIFO queue", async (t) => {
  const same = "{}\n".repeat(3);
  async function* failingOnce() {
    yield same.repeat(400);
    await until("the first sends", async () => (await sqs.depth("out.fifo")) >= 1000);
    s3.objects["uploads/a"] = same.repeat(401);
    yield "{";
  }
  const settings = "encoding: json_lines, backoff: {first: 1s}";
  const { s3, sqs, left } = await reading(t, { "uploads/a": failingOnce }, settings, "[{sqs_send: {queue: out, group_id: g}}]");
  await sqs.send("events", [s3Event("a")]);
  await left(0);
  assert.equal(s3.requests.length, 2);
  assert.equal(await sqs.depth("out.fifo"), 1203);
});

test("an encoding of one record reads the object whole, up to a limit", async (t) => {
  const objects = { "uploads/a": gzipSync("<a><b>1</b></a>"), "uploads/bomb": gzipSync(Buffer.alloc(34_000_000, " ")) };
  const { service, sqs, left } = await reading(t, objects, "encoding: xml");
  await sqs.send("events", [s3Event("a"), s3Event("bomb")]);
  assert.deepEqual(await service.prints(1), [{ b: "1" }]);
  await service.logged(/more than 33554432 bytes.*read whole/);
  await left(1);
});

test("an outage of S3 stops the polling, which resumes by itself", async (t) => {
  const { s3, service, sqs, left } = await reading(t, { "uploads/a": "{}" }, "encoding: json_object");
  s3.down = true;
  await sqs.send("events", Array(40).fill(s3Event("a")));
  await service.logged(/polling stops/);
  s3.down = false;
  await service.logged(/the outage is over/);
  await left(0);
});
