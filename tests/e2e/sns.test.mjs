// `unwrap: sns`, wherever a queue is read.
import assert from "node:assert/strict";
import { test } from "node:test";
import { serve, Sqs } from "./support/network.mjs";
import { run, until } from "./support/program.mjs";
import { snsEnvelope } from "./support/s3.mjs";

test("the published body and attributes come out of the envelope", async (t) => {
  const service = await run(t, `
queues: {single: {}, batched: {}, pulled: {}, out: {}}
pipelines:
  single:
    trigger: {sqs: {queue: single, unwrap: sns}}
    steps: [{sqs_send: out}, {function: "return meta.sns"}, print]
  batched:
    trigger: {sqs: {queue: batched, unwrap: sns, encoding: csv, batch: {size: 2, wait: 0s}}}
    steps: [{function: "return [body, meta.messages[0].sns.subject]"}, print]
  pulled:
    trigger: {schedule: {every: 1s}}
    steps:
      - sqs_receive: {queue: pulled, unwrap: sns, auto_delete: true}
      - function: return [body.messages[0].body, body.messages[0].sns.messageId]
      - print
`);
  const sqs = new Sqs(service.broker);
  const published = '{ "id": 9007199254740993, "note": "é\\n" }';
  const MessageAttributes = { shop: { Type: "String", Value: "north" }, seal: { Type: "Binary", Value: "AP+A" } };
  await sqs.send("single", [{ raw: "diagnosis" }, snsEnvelope(published, { MessageAttributes })]);
  const { MessageId: messageId, TopicArn: topicArn, Timestamp: timestamp } = snsEnvelope("");
  assert.deepEqual(await service.prints(1), [{ messageId, topicArn, timestamp }]);
  const [sent] = await sqs.take("out");
  assert.equal(sent.Body, published);
  assert.deepEqual(sent.MessageAttributes, {
    shop: { DataType: "String", StringValue: "north" },
    seal: { DataType: "Binary", BinaryValue: "AP+A" },
  });
  await service.logged(/not an SNS notification.*raw message delivery/);
  await until("the bare one alone", async () => (await sqs.depth("single")) === 1);
  assert.doesNotMatch(service.stderr, /diagnosis/);

  await sqs.send("batched", [snsEnvelope("id\n1", { Subject: "Hello" })]);
  assert.deepEqual((await service.prints(2))[1], [[{ id: "1" }], "Hello"]);
  await sqs.send("pulled", [snsEnvelope({ n: 1 })]);
  assert.deepEqual((await service.prints(3))[2], [{ n: 1 }, messageId]);
});

test("a trace context inside the envelope reaches an `http` step", async (t) => {
  const url = await serve(t, (request, response) => response.end(request.headers.traceparent ?? "none"));
  const steps = `[{http: "${url}"}, print]`;
  const service = await run(t, `queues: {in: {}}\npipelines: {call: {trigger: {sqs: {queue: in, unwrap: sns}}, steps: ${steps}}}`);
  const Value = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
  await new Sqs(service.broker).send("in", [snsEnvelope({}, { MessageAttributes: { traceparent: { Type: "String", Value } } })]);
  assert.deepEqual(await service.prints(1), [Value]);
});
