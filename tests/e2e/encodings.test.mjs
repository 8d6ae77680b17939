// Every encoding, and awkward payloads, from a queue through the steps and out again.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Sqs } from "./support/network.mjs";
import { run, until } from "./support/program.mjs";

/** For each encoding: a body as people produce it, its records, and a body that it refuses, with the cause. */
const samples = {
  json_object: ['\uFEFF{"a": 1}\r\n', [{ a: 1 }], '["secret"]', /json_array/],
  json_array: ['[{"a": 1},\r\n "b"]', [{ a: 1 }, "b"], '[1, "secret",]', /comma/],
  json_lines: ['{"a": 1}\r\n\r\n[2]', [{ a: 1 }, [2]], '{"a": 1}\n{secret}', /line 2/],
  csv: ['\uFEFFid;note\r\n007;"two\r\nlines"\r\n;\r\n', [{ id: "007", note: "two\r\nlines" }], "a,b\n1,2\nsecret", /row 3/],
  string_line: ["one\r\n\r\ntwo\n", ["one", "two"]],
  text: ["one\r\n😀\n", ["one\r\n😀\n"]],
  xml: ['<s:o xmlns:s="urn:s" id="007"><i>a</i><i><![CDATA[<b>]]></i></s:o>', [{ id: "007", i: ["a", "<b>"] }], '<!DOCTYPE a [<!ENTITY secret "x">]><a>&secret;</a>', /entit/],
  auto: ["[1, 2]", [[1, 2]]],
};

test("each encoding gives its records, or none and the cause", async (t) => {
  const names = Object.keys(samples);
  const pipeline = (name) => `  ${name}: {trigger: {sqs: {queue: ${name}, encoding: ${name}}}, steps: [{function: "return [meta.pipeline, body]"}, print]}`;
  const service = await run(t, `queues: {${names.map((name) => `${name}: {}`).join(", ")}}\npipelines:\n${names.map(pipeline).join("\n")}`);
  const sqs = new Sqs(service.broker);
  const expected = [];
  for (const [name, [body, records, refused, cause]] of Object.entries(samples)) {
    if (refused) {
      await sqs.send(name, [refused]);
      await service.logged(new RegExp(`${name}: message .* failed.*${cause.source}`));
    }
    await sqs.send(name, [body]);
    expected.push(...records.map((record) => [name, record]));
    assert.deepEqual(await service.prints(expected.length), expected);
    await until(`${name} to be acknowledged`, async () => (await sqs.depth(name)) === (refused ? 1 : 0));
  }
  assert.doesNotMatch(service.stderr, /secret/);
});

test("awkward payloads", async (t) => {
  const service = await run(t, `
queues:
  relayed: {}
  made: {}
  keyed: {}
  doomed: {visibility_timeout: 1s, dead_letter: {queue: out, after: 1}}
  out: {}
  ordered: {fifo: true}
pipelines:
  relay: {trigger: {sqs: relayed}, steps: [{sqs_send: out}]}
  make:
    trigger: {sqs: made}
    steps: [{function: "return body.text.repeat(body.times ?? 1)"}, {sqs_send: out, retry_on_fail: 3}]
  key: {trigger: {sqs: keyed}, steps: [{set: {seen: "true"}}, {sqs_send: {queue: ordered, group_id: "{{ body.id }}"}}]}
  doom: {trigger: {sqs: doomed}, steps: [{fail: never}]}
`);
  const sqs = new Sqs(service.broker);
  const arrived = async (count, queue = "out") => {
    await until(`${count} on ${queue}`, async () => (await sqs.depth(queue)) >= count);
    return sqs.take(queue);
  };

  await t.test("of ten large bodies and one too large, only that one fails", async () => {
    await sqs.send("made", [{ text: "x", times: 1_048_577 }, ...Array(10).fill({ text: "x", times: 204_800 })]);
    assert.deepEqual((await arrived(10)).map(({ Body }) => Body.length), Array(10).fill(204_800));
    await service.logged(/Too Large.*large_bodies/);
  });

  await t.test("characters that SQS forbids fail alone, and the others round-trip", async () => {
    await sqs.send("made", ['{"text": "ab\\u0001"}', '{"text": "abc\\uffff"}', { text: "😀" }, { text: "a\r\nb" }]);
    assert.deepEqual((await arrived(2)).map(({ Body }) => Body).sort(), ["a\r\nb", "😀"]);
    await service.logged(/(offset|byte) 2\b/);
    await service.logged(/(offset|byte) 3\b/);
  });

  await t.test("attributes keep their names, types and bytes", async () => {
    const MessageAttributes = {
      Shop: { DataType: "String", StringValue: "007" },
      count: { DataType: "Number.long", StringValue: "9007199254740993" },
      seal: { DataType: "Binary", BinaryValue: "AP+A" },
    };
    await sqs.send("relayed", ['{ "a": 1.50 }'], () => ({ MessageAttributes }));
    const [message] = await arrived(1);
    assert.deepEqual([message.Body, message.MessageAttributes], ['{ "a": 1.50 }', MessageAttributes]);
  });

  await t.test("a message with ten attributes is dead-lettered", async () => {
    const MessageAttributes = Object.fromEntries([..."abcdefghij"].map((name) => [name, { DataType: "String", StringValue: name }]));
    await sqs.send("doomed", [{}], () => ({ MessageAttributes }));
    assert.deepEqual((await arrived(1))[0].MessageAttributes, MessageAttributes);
  });

  await t.test("a large integer keeps every digit, also as a group id", async () => {
    await sqs.send("keyed", ['{"id":9007199254740993}']);
    const [{ Body, Attributes }] = await arrived(1, "ordered.fifo");
    assert.deepEqual([Body, Attributes.MessageGroupId], ['{"id":9007199254740993,"seen":true}', "9007199254740993"]);
  });
});
