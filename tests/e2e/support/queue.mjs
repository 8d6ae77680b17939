// A broker for `millrace queue` to work on.
import assert from "node:assert/strict";
import { post, serve, Sqs } from "./network.mjs";
import { broker, millrace, start } from "./program.mjs";

export const lines = (text) => text.split("\n").slice(0, -1).map(JSON.parse);
export const numbered = (count) => Array.from({ length: count }, (_, n) => ({ n }));
export const numbersIn = (messages) => messages.map((message) => JSON.parse(message.body ?? message.Body).n);
export const ascending = (numbers) => [...numbers].sort((left, right) => left - right);

/** Hides the broker's own actions, so that it looks like Amazon SQS. `refuse(action)` may give an error code. */
function asPlainSqs(t, endpoint, refuse) {
  return serve(t, async (request, response) => {
    const { "x-amz-target": target, "content-type": type } = request.headers;
    const action = target.split(".")[1];
    const code = action.startsWith("Millrace") ? "InvalidAction" : refuse(action);
    const reply = code
      ? { status: 400, text: JSON.stringify({ __type: code, message: "refused" }) }
      : await post(endpoint, request.body.toString(), { "x-amz-target": target, "content-type": type }).catch(() => {});
    response.writeHead(reply?.status ?? 503).end(reply?.text);
  });
}

export async function queues(t, { plain = false, refuse = () => {} } = {}) {
  const service = await broker(t);
  const { cwd } = service;
  const sqs = new Sqs(service.broker);
  const where = ["--endpoint", plain ? await asPlainSqs(t, service.broker, refuse) : service.broker];

  const attempt = (args, options) => millrace(["queue", ...args, ...where], { cwd, ...options });
  const queue = async (args, options) => {
    const command = await attempt(args, options);
    assert.equal(command.status, 0, command.stderr);
    return command;
  };
  /** The broker's own view, whatever the command under test sees. */
  const contents = async (name) => {
    const messages = [];
    for (let From = 1; From;) {
      const page = await sqs.call("MillracePeek", { QueueUrl: sqs.url(name), From, Limit: 1000 });
      messages.push(...(page.Messages ?? []));
      From = page.Next;
    }
    return messages;
  };
  /** Makes `source` and `dead`, and passes the bodies through the one into the other. */
  const deadLetters = async (source, dead, bodies, more) => {
    const type = source.endsWith(".fifo") ? { FifoQueue: "true" } : {};
    const deadLetterTargetArn = `arn:aws:sqs:us-east-1:000000000000:${dead}`;
    await sqs.create(dead, type);
    await sqs.create(source, { ...type, RedrivePolicy: JSON.stringify({ deadLetterTargetArn, maxReceiveCount: 1 }) });
    await sqs.send(source, bodies, more);
    const receive = { QueueUrl: sqs.url(source), MaxNumberOfMessages: 10, VisibilityTimeout: 0 };
    while ((await sqs.depth(source)) > 0) await sqs.call("ReceiveMessage", receive);
  };
  const begin = (args) => start(t, ["queue", ...args, ...where], { cwd });
  return { service, sqs, cwd, queue, attempt, begin, contents, deadLetters };
}
