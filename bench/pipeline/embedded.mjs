// Orders through the HTTP trigger onto the embedded broker's disk, and from there through pipelines.
import { once } from "node:events";
import { connect } from "node:net";
import { Sqs } from "../../tests/e2e/support/network.mjs";
import { run, until } from "../../tests/e2e/support/program.mjs";
import { cpuSeconds, peakMebibytes, scoped, workloads } from "./rig.mjs";

const items = Array.from({ length: 12 }, (_, index) => ({
  sku: `SKU-10000${index}`,
  name: "Steel bracket, 40 mm",
  quantity: index + 1,
  price: 12.5 + index,
}));
const order = JSON.stringify({ id: "order-1", customer: "c-1", items, total: 1234.5, note: "n".repeat(44) });

/** On bare sockets, since Node's HTTP client would be the limit. Each has one request at a time. */
async function postOrders(url, count, connections = 256) {
  const { hostname, host, port } = new URL(url);
  const request = Buffer.from(`POST /orders HTTP/1.1\r\nHost: ${host}\r\nContent-Length: ${order.length}\r\n\r\n${order}`);
  let left = count;
  const post = () => {
    const socket = connect({ host: hostname, port, noDelay: true });
    const next = () => (left-- > 0 ? socket.write(request) : socket.destroy());
    socket.on("data", (reply) => {
      const start = reply.toString("latin1", 0, 12);
      if (start === "HTTP/1.1 200") next();
      else if (start.startsWith("HTTP/")) socket.destroy(new Error(`an order was refused: ${reply}`));
    });
    next();
    return once(socket, "close");
  };
  await Promise.all(Array.from({ length: connections }, post));
}

async function measure(scope, trigger, steps, count, work) {
  const list = steps.map((step) => `      - ${step}\n`).join("");
  const yaml = `queues: {orders: {}, taxed: {}}\npipelines:\n  bench:\n    trigger: ${trigger}\n    steps:\n${list}`;
  const service = await run(scope, yaml, { cwd: scope.folder });
  const [began, cpuBefore] = [performance.now(), cpuSeconds(service.child)];
  await work(service, new Sqs(service.broker));
  const rate = (1000 * count) / (performance.now() - began);
  const result = { rate, cpu: ((cpuSeconds(service.child) - cpuBefore) / count) * 1e6, memory: peakMebibytes(service.child) };
  await service.stop();
  return result;
}

/** Calls `show(name, result)` for each stage. */
export function embedded(count, show) {
  const emptying = (queue, fills) => async (service, sqs) => {
    await until(`${queue} to empty`, async () => (await sqs.depth(queue)) === 0, 300);
    if (fills && (await sqs.depth(fills)) !== count) throw new Error(`${fills} lacks messages`);
  };
  const stages = [
    ["HTTP trigger to a queue", "{http: /orders}", [...workloads.consume, "sqs_send: orders"], ({ http }) => postOrders(http, count)],
    ["relay", "{sqs: orders}", workloads.relay, emptying("orders", "taxed")],
    ["consume", "{sqs: taxed}", workloads.consume, emptying("taxed")],
  ];
  return scoped(async (scope) => {
    for (const [name, trigger, steps, work] of stages) show(name, await measure(scope, trigger, steps, count, work));
  });
}
