// sqs-consumer at its best: batch handlers, and many consumers that share one client in one process.
import http from "node:http";
import https from "node:https";
import { SendMessageBatchCommand, SQSClient } from "@aws-sdk/client-sqs";
import { Consumer } from "sqs-consumer";

const [workload, endpoint, queue, attributes] = process.argv.slice(2);
const consumers = 64;
const wanted = Number(attributes) > 0 ? { messageAttributeNames: ["All"] } : {};
const pool = { keepAlive: true, maxSockets: Infinity };
const sqs = new SQSClient({
  endpoint,
  useQueueUrlAsEndpoint: false,
  requestHandler: { httpAgent: new http.Agent(pool), httpsAgent: new https.Agent(pool) },
});

async function handleMessageBatch(messages) {
  const orders = messages.map((message) => [JSON.parse(message.Body), message]).filter(([order]) => order.total > 0);
  if (workload === "relay" && orders.length > 0) {
    const Entries = orders.map(([order, { MessageAttributes }], index) => {
      order.tax = order.total * 0.2;
      return { Id: String(index), MessageBody: JSON.stringify(order), MessageAttributes };
    });
    const reply = await sqs.send(new SendMessageBatchCommand({ QueueUrl: `${endpoint}/000000000000/taxed`, Entries }));
    if (reply.Failed?.length) throw new Error("a send failed");
  }
  return messages;
}

for (let index = 0; index < consumers; index++) {
  const consumer = Consumer.create({ sqs, queueUrl: `${endpoint}/000000000000/${queue}`, batchSize: 10, ...wanted, handleMessageBatch });
  for (const event of ["error", "processing_error"]) consumer.on(event, (error) => console.error(error.message));
  consumer.start();
}
