// Unmodified clients against the broker, which verifies every signature.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { broker, folder, until } from "../e2e/support/program.mjs";
import { aws, beside, client, debianPython, fromConda, fromNpm } from "./tools.mjs";

const sdk = fromNpm("@aws-sdk/client-sqs");
const { Consumer } = fromNpm("sqs-consumer");

const signedBroker = async (t) => (await broker(t, { env: { MILLRACE_ACCESS_KEYS: "test:test" } })).broker;

function sdkClient(t, endpoint, secretAccessKey = "test") {
  const sqs = new sdk.SQS({ endpoint, region: "eu-west-1", credentials: { accessKeyId: "test", secretAccessKey } });
  t.after(() => sqs.destroy());
  return sqs;
}

describe("the broker serves", { concurrency: 2 }, () => {
  test("Terraform, whose second plan is empty", async (t) => {
    const url = await signedBroker(t);
    const cwd = folder(t, { "queues.tf": readFileSync(beside("queues.tf"), "utf8") });
    const env = { TF_VAR_endpoint: url, TF_INPUT: "0", CHECKPOINT_DISABLE: "1" };
    const terraform = (...args) => client(url, fromConda("bin/terraform"), [...args, "-no-color"], { cwd, env });
    await terraform("init", `-plugin-dir=${fromConda("plugins")}`);
    assert.match(await terraform("apply", "-auto-approve"), /3 added/);
    assert.match(await terraform("plan", "-detailed-exitcode"), /No changes/);
  });

  for (const [name, python, protocol] of [
    ["boto3", fromConda("bin/python"), "json"],
    ["Debian's older boto3", debianPython, "query"],
  ]) {
    test(`${name}, in every action that it knows`, async (t) => {
      const url = await signedBroker(t);
      assert.equal(await client(url, python, [beside("boto3_client.py"), url]), protocol);
    });
  }

  test("Celery", async (t) => {
    const url = await signedBroker(t);
    assert.equal(await client(url, debianPython, [beside("celery_client.py"), new URL(url).host]), "[0, 1, 4, 9, 16]");
  });

  test("the AWS CLI", async (t) => {
    const url = await signedBroker(t);
    const { QueueUrl } = await aws(url, "sqs", "create-queue", "--queue-name", "q");
    await aws(url, "sqs", "create-queue", "--queue-name", "r");
    const onQueue = (action, ...args) => aws(url, "sqs", action, "--queue-url", QueueUrl, ...args);
    await onQueue("send-message", "--message-body", "héllo");
    const { Messages } = await onQueue("receive-message");
    assert.equal(Messages[0].Body, "héllo");
    await onQueue("delete-message", "--receipt-handle", Messages[0].ReceiptHandle);
    assert.equal((await aws(url, "sqs", "list-queues", "--page-size", "1")).QueueUrls.length, 2);
    await assert.rejects(aws(url, "sqs", "get-queue-url", "--queue-name", "no"), /NonExistentQueue/);
  });

  test("the JavaScript SDK, which checks the digests", async (t) => {
    const url = await signedBroker(t);
    const sqs = sdkClient(t, url);
    const { QueueUrl } = await sqs.createQueue({ QueueName: "q.fifo", Attributes: { FifoQueue: "true" } });
    const MessageAttributes = { bytes: { DataType: "Binary", BinaryValue: Uint8Array.of(0, 255) } };
    const message = { MessageBody: "😀\r\n", MessageAttributes, MessageGroupId: "g" };
    const Entries = ["a", "b", "a"].map((id, index) => ({ ...message, Id: `${index}`, MessageDeduplicationId: id }));
    assert.equal((await sqs.sendMessageBatch({ QueueUrl, Entries })).Successful.length, 3);
    const { Messages } = await sqs.receiveMessage({ QueueUrl, MaxNumberOfMessages: 10, MessageAttributeNames: ["All"] });
    assert.deepEqual(
      Messages.map((received) => [received.Body, received.MessageAttributes]),
      Array(2).fill([message.MessageBody, MessageAttributes]),
    );
    await assert.rejects(sqs.getQueueUrl({ QueueName: "no" }), sdk.QueueDoesNotExist);
    await assert.rejects(sqs.deleteMessage({ QueueUrl, ReceiptHandle: "no" }), sdk.ReceiptHandleIsInvalid);
    await assert.rejects(sdkClient(t, url, "wrong").listQueues({}), { name: "SignatureDoesNotMatch" });
  });

  test("sqs-consumer, which releases a message that fails", async (t) => {
    const sqs = sdkClient(t, await signedBroker(t));
    const { QueueUrl } = await sqs.createQueue({ QueueName: "q" });
    const seen = [];
    const consumer = Consumer.create({
      sqs,
      queueUrl: QueueUrl,
      batchSize: 10,
      terminateVisibilityTimeout: true,
      async handleMessage(message) {
        if (seen.push(message.Body) === 1) throw new Error("the first try fails");
        return message;
      },
    });
    let deleted = 0;
    consumer.on("error", (error) => t.diagnostic(error.message));
    consumer.on("message_processed", () => ++deleted).start();
    try {
      for (const MessageBody of "abc") await sqs.sendMessage({ QueueUrl, MessageBody });
      await until("three deletes", () => deleted === 3);
    } finally {
      consumer.stop({ abort: true });
    }
    assert.deepEqual(seen.sort(), [..."aabc"]);
  });
});
