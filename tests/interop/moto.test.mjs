// Millrace's own client against moto, an SQS that shares no code with it and checks signatures with botocore.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { post } from "../e2e/support/network.mjs";
import { root, run, start, until } from "../e2e/support/program.mjs";
import { aws, client, debianPython, fromConda, fromNpm } from "./tools.mjs";

const { SQS } = fromNpm("@aws-sdk/client-sqs");

/** Gives moto's URL, and the official SDK as its client. */
async function moto(t) {
  const server = start(t, ["--host", "127.0.0.1", "--port", "0"], { command: fromConda("bin/moto_server") });
  const [endpoint] = await server.logged(/http:\/\/127\.0\.0\.1:\d+/);
  const sqs = new SQS({ endpoint, region: "us-east-1", credentials: { accessKeyId: "test", secretAccessKey: "test" } });
  t.after(() => sqs.destroy());
  return { endpoint, sqs };
}

const connection = (endpoint) => `connections: {default: {endpoint: "${endpoint}", region: us-east-1}}`;

async function depth(sqs, QueueUrl) {
  const { Attributes } = await sqs.getQueueAttributes({ QueueUrl, AttributeNames: ["All"] });
  return Number(Attributes.ApproximateNumberOfMessages) + Number(Attributes.ApproximateNumberOfMessagesNotVisible);
}

async function takeAll(sqs, QueueUrl) {
  const taken = [];
  for (;;) {
    const { Messages } = await sqs.receiveMessage({ QueueUrl, MaxNumberOfMessages: 10, MessageAttributeNames: ["All"] });
    if (!Messages?.length) return taken;
    taken.push(...Messages);
    for (const { ReceiptHandle } of Messages) await sqs.deleteMessage({ QueueUrl, ReceiptHandle });
  }
}

for (const fifo of [false, true]) {
  test(`a relay between ${fifo ? "FIFO" : "standard"} queues passes every message on as it was`, async (t) => {
    const { endpoint, sqs } = await moto(t);
    const create = async (name) =>
      (await sqs.createQueue(fifo ? { QueueName: `${name}.fifo`, Attributes: { FifoQueue: "true" } } : { QueueName: name }))
        .QueueUrl;
    const [source, target] = [await create("source"), await create("target")];
    const bodies = Array.from({ length: 45 }, (_, n) => `{"group": ${n % 3}, "n": ${n}, "big": 9007199254740993, "é": "😀"}`);
    const MessageAttributes = {
      bytes: { DataType: "Binary", BinaryValue: Uint8Array.of(0, 255) },
      count: { DataType: "Number", StringValue: "42" },
    };
    for (const [n, MessageBody] of bodies.entries()) {
      const ids = fifo ? { MessageGroupId: `${n % 3}`, MessageDeduplicationId: `${n}` } : {};
      await sqs.sendMessage({ QueueUrl: source, MessageBody, MessageAttributes, ...ids });
    }

    const relay = await run(
      t,
      `${connection(endpoint)}
queues: {source: {url: "${source}"}, target: {url: "${target}"}}
pipelines: {relay: {trigger: {sqs: {queue: source, wait_time: 1s}}, steps: [{sqs_send: target}]}}`,
    );
    await until(
      () => `the source to empty:\n${relay.stderr}`,
      async () => (await depth(sqs, source)) === 0,
    );
    assert.equal(await relay.stop(), 0);

    const relayed = await takeAll(sqs, target);
    for (const message of relayed) assert.deepEqual(message.MessageAttributes, MessageAttributes);
    // The sort is stable, so that a FIFO group must have come in order.
    const arranged = (texts) => texts.toSorted(fifo ? (a, b) => JSON.parse(a).group - JSON.parse(b).group : undefined);
    assert.deepEqual(arranged(relayed.map(({ Body }) => Body)), arranged(bodies));
  });
}

test("with IAM on, moto takes our signature, and a refusal names the missing permission", async (t) => {
  const { endpoint, sqs } = await moto(t);
  const { QueueUrl } = await sqs.createQueue({ QueueName: "q" });
  const iam = (action, ...args) => aws(endpoint, "iam", action, "--user-name", "lister", ...args);
  const policy = { Version: "2012-10-17", Statement: [{ Effect: "Allow", Action: "sqs:ListQueues", Resource: "*" }] };
  await iam("create-user");
  await iam("put-user-policy", "--policy-name", "list", "--policy-document", JSON.stringify(policy));
  const { AccessKey } = await iam("create-access-key");
  await post(`${endpoint}/moto-api/reset-auth`, "0");

  const runWith = (secret) =>
    run(
      t,
      `${connection(endpoint)}
queues: {q: {url: "${QueueUrl}"}}
pipelines: {p: {trigger: {schedule: {every: 1h}}, steps: [{sqs_list: {}}, print, {sqs_send: q}]}}`,
      { env: { AWS_ACCESS_KEY_ID: AccessKey.AccessKeyId, AWS_SECRET_ACCESS_KEY: secret } },
    );
  const lister = await runWith(AccessKey.SecretAccessKey);
  assert.deepEqual(await lister.prints(1), [{ count: 1, queueUrls: [QueueUrl] }]);
  await lister.logged(/Access Denied.*Grant sqs:\w+/);
  const impostor = await runWith("wrong");
  await impostor.logged(/Auth Error/, 10);
  assert.deepEqual(impostor.printed, []);
});

test("the signatures that our signer's tests expect are botocore's", async () => {
  const made = await client("", debianPython, [join(root, "tests/aws/make_sigv4_vectors.py")]);
  assert.deepEqual(JSON.parse(made), JSON.parse(readFileSync(join(root, "tests/aws/sigv4_vectors.json"), "utf8")));
});
