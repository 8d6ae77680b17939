// Loopback servers for a pipeline to call, and a client for the broker.
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

/** Serves `handle(request, response)` until the test ends; `request.body` is a Buffer. Gives the server's URL. */
export async function serve(t, handle) {
  const server = createServer((request, response) => {
    buffer(request).then(
      (body) => handle(Object.assign(request, { body }), response),
      () => response.destroy(),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    server.close();
    server.closeAllConnections();
  });
  return `http://127.0.0.1:${server.address().port}`;
}

/** Posts JSON, or text as it is. Gives `status`, `text` and, where the text parses, `json`. */
export async function post(url, body, headers = {}) {
  const response = await fetch(url, {
    method: "POST",
    headers,
    body: typeof body === "string" ? body : JSON.stringify(body),
  });
  const text = await response.text();
  const isJson = /json/.test(response.headers.get("content-type") ?? "") && text !== "";
  return { status: response.status, headers: response.headers, text, json: isJson ? JSON.parse(text) : undefined };
}

/** SQS's JSON protocol, unsigned. Queues are given by name. */
export class Sqs {
  constructor(endpoint) {
    this.endpoint = endpoint;
  }

  async call(action, request) {
    const headers = { "Content-Type": "application/x-amz-json-1.0", "X-Amz-Target": `AmazonSQS.${action}` };
    const reply = await post(this.endpoint, request, headers);
    if (reply.status !== 200) throw new Error(`${action}: ${reply.text}`);
    return reply.json ?? {};
  }

  url(queue) {
    return `${this.endpoint}/000000000000/${queue}`;
  }

  create(queue, Attributes) {
    return this.call("CreateQueue", { QueueName: queue, Attributes });
  }

  /** `more(body, index)` gives an entry's other members. */
  async send(queue, bodies, more = () => ({})) {
    for (let first = 0; first < bodies.length; first += 10) {
      const Entries = bodies.slice(first, first + 10).map((body, index) => ({
        Id: `${index}`,
        MessageBody: typeof body === "string" ? body : JSON.stringify(body),
        ...more(body, first + index),
      }));
      const { Failed = [] } = await this.call("SendMessageBatch", { QueueUrl: this.url(queue), Entries });
      if (Failed.length > 0) throw new Error(`SendMessageBatch: ${JSON.stringify(Failed)}`);
    }
  }

  /** Visible, hidden and delayed messages together. */
  async depth(queue) {
    const { Attributes } = await this.call("GetQueueAttributes", { QueueUrl: this.url(queue), AttributeNames: ["All"] });
    const count = (suffix) => Number(Attributes[`ApproximateNumberOfMessages${suffix}`]);
    return count("") + count("NotVisible") + count("Delayed");
  }

  /** Receives and deletes all that is visible, and gives the messages. */
  async take(queue) {
    const QueueUrl = this.url(queue);
    const wanted = { MaxNumberOfMessages: 10, MessageAttributeNames: ["All"], MessageSystemAttributeNames: ["All"] };
    const taken = [];
    for (;;) {
      const { Messages } = await this.call("ReceiveMessage", { QueueUrl, ...wanted });
      if (!Messages) return taken;
      taken.push(...Messages);
      const Entries = Messages.map(({ ReceiptHandle }, index) => ({ Id: `${index}`, ReceiptHandle }));
      await this.call("DeleteMessageBatch", { QueueUrl, Entries });
    }
  }
}
