// Bodies that are too large for SQS, through S3, in the format of Amazon's extended clients.
import assert from "node:assert/strict";
import { test } from "node:test";
import { post, Sqs } from "./support/network.mjs";
import { folder, millrace, run, until } from "./support/program.mjs";
import { fakeS3, snsEnvelope } from "./support/s3.mjs";

const pointer = (s3Key, s3BucketName = "bodies", name = "software.amazon.payloadoffloading.PayloadS3Pointer") => [
  name,
  { s3BucketName, s3Key },
];
const marked = (name = "ExtendedPayloadSize") => () => ({ MessageAttributes: { [name]: { DataType: "Number", StringValue: "7" } } });

test("a large body is sent as a pointer, in its turn, and only once S3 has it", async (t) => {
  const s3 = await fakeS3(t);
  const yaml = `
queues: {out: {fifo: true, content_dedup: true}}
pipelines:
  send:
    trigger: {http: {path: /send, encoding: string_line}}
    steps: [{sqs_send: {queue: out, group_id: g, large_bodies: {bucket: bodies, prefix: big/, above: 1KiB}}}]
`;
  const { http, broker } = await run(t, yaml, { env: s3.env });
  const sqs = new Sqs(broker);
  const large = "é".repeat(600);
  s3.refusing = true;
  assert.ok((await post(`${http}/send`, `${large}\nsmall`)).status >= 400);
  assert.equal(await sqs.depth("out.fifo"), 0);

  s3.refusing = false;
  assert.ok((await post(`${http}/send`, `first\n${large}\nsmall\n${large}`)).status < 300);
  const [first, second, third, ...rest] = await sqs.take("out.fifo");
  assert.deepEqual([first.Body, third.Body, rest], ["first", "small", []]);
  const key = JSON.parse(second.Body)[1].s3Key;
  assert.match(key, /^big\/[\da-f-]{36}$/);
  assert.deepEqual(JSON.parse(second.Body), pointer(key));
  assert.deepEqual(second.MessageAttributes, { ExtendedPayloadSize: { DataType: "Number", StringValue: "1200" } });
  assert.equal(s3.objects[`bodies/${key}`].toString(), large);
});

test("a body over SQS's limit crosses a queue whole, to a trigger and to `sqs_receive`", async (t) => {
  const s3 = await fakeS3(t);
  const yaml = `
queues: {pushed: {}, pulled: {}}
pipelines:
  send:
    trigger: {http: /send}
    steps:
      - set: {scan: '"x".repeat(3e6)'}
      - sqs_send: {queue: pushed, large_bodies: bodies}
  relay:
    trigger: {sqs: {queue: pushed, large_bodies: bodies}}
    steps: [{sqs_send: {queue: pulled, large_bodies: bodies}}]
  pull:
    trigger: {schedule: {every: 1s}}
    steps:
      - sqs_receive: {queue: pulled, large_bodies: bodies, auto_delete: true}
      - function: "const [one] = body.messages; return [one.body.id, one.body.scan.length, one.messageAttributes]"
      - print
`;
  const service = await run(t, yaml, { env: s3.env });
  await post(`${service.http}/send`, { id: 7 });
  assert.deepEqual(await service.prints(1), [[7, 3_000_000, {}]]);
});

test("pointers of other senders are followed, but only as far as the file allows", async (t) => {
  const s3 = await fakeS3(t, { "bodies/a": '{"n":1}', "bodies/huge": " ".repeat(2000), "payroll/a": "{}" });
  const yaml = `
queues: {in: {}, news: {}, unset: {}}
pipelines:
  read: {trigger: {sqs: {queue: in, large_bodies: {bucket: bodies, max_size: 1 kB}}}, steps: [print]}
  news: {trigger: {sqs: {queue: news, unwrap: sns, large_bodies: bodies}}, steps: [print]}
  unset: {trigger: {sqs: {queue: unset, encoding: json_array}}, steps: [print]}
`;
  const service = await run(t, yaml, { env: s3.env });
  const sqs = new Sqs(service.broker);
  await sqs.send("in", [pointer("a"), pointer("huge"), pointer("gone"), pointer("a", "payroll")], marked());
  await sqs.send("in", [pointer("a", "bodies", "com.amazon.sqs.javamessaging.MessageS3Pointer")], marked("SQSLargePayloadSize"));
  await sqs.send("news", [snsEnvelope(pointer("a"), { MessageAttributes: { ExtendedPayloadSize: { Type: "Number", Value: "7" } } })]);
  await sqs.send("unset", [pointer("a")], marked());
  for (const cause of [/more than 1000 bytes/, /GetObject in the bucket bodies/, /does not list/, /Set `large_bodies`/]) {
    await service.logged(cause);
  }
  assert.deepEqual(await service.prints(3), Array(3).fill({ n: 1 }));
  await until("the failed ones alone", async () => (await sqs.depth("in")) === 3);
  assert.ok(!s3.requests.includes("GET payroll/a"));
});

test("`check` refuses settings that could not work", async (t) => {
  const yaml = `
queues: {q: {}}
pipelines:
  p:
    trigger: {sqs: {queue: q, large_bodies: {bucket: "s3://bodies", max_size: lots}}}
    steps: [{sqs_send: {queue: q, large_bodies: {bucket: bodies, above: 2MiB}}}]
`;
  const { stderr } = await millrace(["check", "a.yaml"], { cwd: folder(t, { "a.yaml": yaml }) });
  for (const cause of [/name alone/, /`max_size` must be a size/, /lower `above`/]) assert.match(stderr, cause);
});

test("an outage of S3 stops the polling, which resumes by itself", async (t) => {
  const s3 = Object.assign(await fakeS3(t, { "bodies/a": "{}" }), { down: true });
  const yaml = "queues: {in: {}}\npipelines: {read: {trigger: {sqs: {queue: in, large_bodies: bodies}}, steps: [print]}}";
  const service = await run(t, yaml, { env: s3.env });
  await new Sqs(service.broker).send("in", Array(40).fill(pointer("a")), marked());
  await service.logged(/polling stops/);
  s3.down = false;
  await service.logged(/the outage is over/);
  await service.prints(40);
});
