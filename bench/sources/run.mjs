// Worker processes, S3, Kafka and MQTT, each through the real program. Exits with 1 if a target is missed.
//
//   node bench/sources/run.mjs [exec|s3|kafka|mqtt]...
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { kafka } from "../../tests/e2e/support/kafka.mjs";
import { mosquitto } from "../../tests/e2e/support/mosquitto.mjs";
import { Sqs } from "../../tests/e2e/support/network.mjs";
import { run, until } from "../../tests/e2e/support/program.mjs";
import { fakeS3, s3Event } from "../../tests/e2e/support/s3.mjs";
import { cpuSeconds, peakMebibytes, scoped } from "../pipeline/rig.mjs";

const count = 48_000;

/** About 1 KiB. */
function order(id) {
  const item = (index) => ({ sku: `SKU-${id % 1000}-${index}`, name: "Steel bracket, 40 mm", quantity: index + 1, price: 12.5 + index });
  const fields = { id, customer: `c-${id % 5000}`, items: Array.from({ length: 12 }, (_, index) => item(index)), total: 1234.5 };
  return JSON.stringify({ ...fields, note: "n".repeat(1014 - JSON.stringify(fields).length) });
}

const orders = (length) => Array.from({ length }, (_, id) => order(id));

function row(label, ...cells) {
  console.log(`  ${label.padEnd(50)}${cells.map((cell) => cell.padStart(12)).join("")}`);
}

async function bridge(scope, trigger, steps, env) {
  const yaml = `queues: {in: {}, out: {}}\npipelines: {bench: {trigger: ${trigger}, steps: ${steps}}}`;
  const service = await run(scope, yaml, { cwd: scope.folder, env });
  const sqs = new Sqs(service.broker);
  const holds = (queue, wanted) => until(`${wanted} on ${queue}`, async () => (await sqs.depth(queue)) === wanted, 300);
  return Object.assign(service, { sqs, holds });
}

/** `target` gives its own wording, and whether it is met. */
async function measure(label, service, records, work, target) {
  const [began, cpuBefore] = [performance.now(), cpuSeconds(service.child)];
  await work();
  const rate = (1000 * records) / (performance.now() - began);
  const cpu = ((cpuSeconds(service.child) - cpuBefore) / records) * 1e6;
  const memory = peakMebibytes(service.child);
  const [wanted, met] = target?.({ rate, memory }) ?? [];
  row(label, Math.round(rate).toLocaleString("en-US"), cpu.toFixed(1), memory.toFixed(0), ...(wanted ? [`  (${wanted}: ${met ? "met" : "MISSED"})`] : []));
  if (met === false) process.exitCode = 1;
  await service.stop();
}

async function exec(scope) {
  const workers = {
    "a Python worker that echoes": "sys.stdout.write(line)",
    "one that parses and rewrites": 'sys.stdout.write(json.dumps(json.loads(line)) + "\\n")',
  };
  for (const [name, reply] of Object.entries(workers)) {
    const items = `Array(${count}).fill(0)`;
    const filler = await bridge(scope, "{schedule: {every: 1h}}", `[{for_each: {in: "${items}", steps: [{sqs_send: {queue: in, body: '${order(1)}'}}]}}]`);
    await filler.holds("in", count);
    await filler.stop();
    writeFileSync(join(scope.folder, "echo.py"), `import json, sys\nfor line in sys.stdin: ${reply}\n`);
    const service = await bridge(scope, "{sqs: in}", "[{exec: [python3, echo.py]}]");
    const target = name.endsWith("echoes") ? ({ rate }) => ["at least 10,000", rate >= 10_000] : undefined;
    await measure(`exec: ${name}`, service, await service.sqs.depth("in"), () => service.holds("in", 0), target);
  }
}

async function s3(scope) {
  const mebibyte = gzipSync(`${orders(1024).join("\n")}\n`);
  const { env } = await fakeS3(scope, { "uploads/orders.jsonl.gz": () => Array(1024).fill(mebibyte) });
  const steps = "[{filter: body.id === 7}, {sqs_send: out}]";
  const service = await bridge(scope, "{s3_events: {queue: in, encoding: json_lines}}", steps, env);
  const work = async () => {
    await service.sqs.send("in", [s3Event("orders.jsonl.gz")]);
    await service.holds("in", 0);
    await service.holds("out", 1024);
  };
  await measure("s3_events: 1 GiB of gzipped JSON Lines, filtered", service, 1024 * 1024, work, ({ memory }) => ["under 200 MiB", memory < 200]);
}

async function fromKafka(scope) {
  // The mock cluster keeps only 5 MiB of each partition.
  const partitions = 16;
  const cluster = await kafka(scope, partitions);
  await cluster.produce(orders(count).map((value, index) => ({ value, partition: index % partitions })));
  const service = await bridge(scope, `{kafka: {broker: "${cluster.address}", topic: orders}}`, "[{sqs_send: out}]");
  await service.logged(/reading \d+ Kafka partitions/);
  await measure(`kafka: ${partitions} partitions to a queue`, service, count, () => service.holds("out", count));
}

async function fromMqtt(scope) {
  const broker = await mosquitto(scope);
  const start = () => bridge(scope, `{mqtt: {broker: "${broker.address}", topic: orders}}`, "[{sqs_send: out}]");
  const subscriber = await start();
  await subscriber.logged(/subscribed/);
  await subscriber.stop();
  await broker.publish("orders", orders(count));
  const service = await start();
  await measure("mqtt: a backlog at QoS 1 to a queue", service, count - (await service.sqs.depth("out")), () => service.holds("out", count));
}

const parts = { exec, s3, kafka: fromKafka, mqtt: fromMqtt };
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts);
console.log("Orders of 1 KiB, with queues on the embedded broker's disk. CPU and memory are Millrace's own.");
row("", "a second", "CPU µs each", "peak MiB");
for (const name of chosen) await scoped(parts[name]);
