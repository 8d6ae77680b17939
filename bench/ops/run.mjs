// What being watched costs the engine, and how the queue browser does at scale. Exits with 1 if a target is missed.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { Console, embedded } from "../../tests/e2e/support/console.mjs";
import { Sqs } from "../../tests/e2e/support/network.mjs";
import { broker } from "../../tests/e2e/support/program.mjs";
import { cpuSeconds, drain, scoped, startEndpoint, startMillrace, workloads } from "../pipeline/rig.mjs";

const median = (values) => values.sort((a, b) => a - b)[Math.floor(values.length / 2)];

function row(label, value, unit, most) {
  const verdict = most === undefined ? "" : `  (under ${most}: ${value < most ? "met" : "MISSED"})`;
  console.log(`  ${label.padEnd(58)}${value.toFixed(2).padStart(9)} ${unit}${verdict}`);
  if (value >= most) process.exitCode = 1;
}

/** What each does every second. Prometheus usually scrapes every 15 to 60. */
const watchers = {
  "a scrape": { calls: ["GET /metrics"], most: 3 },
  "an open console": { calls: ["GET /api/pipelines", "GET /api/queues", "GET /api/failures", "GET /api/file"], most: 5 },
};

/** Gives a function that makes the calls once. */
async function looker(service, calls) {
  const [, url, token] = await service.logged(/console listening on (\S+)\/#token=(\w+)/);
  const api = new Console({ console: url }, token);
  const headers = { Authorization: `Bearer ${token}` };
  return async () => {
    const replies = await Promise.all(calls.map((call) => api.send(call, { headers })));
    if (replies.some(({ status }) => status !== 200)) throw new Error(JSON.stringify(replies));
  };
}

/** The CPU seconds of one look, taken on an idle process, where nothing else blurs them. */
function costOfLooking(calls) {
  const looks = 1000;
  return scoped(async (scope) => {
    const endpoint = await startEndpoint(scope, { count: 1, quietMs: 250_000 });
    const service = startMillrace(scope, endpoint, workloads.consume);
    const look = await looker(service, calls);
    const before = cpuSeconds(service.child);
    for (let done = 0; done < looks; done++) await look();
    return (cpuSeconds(service.child) - before) / looks;
  });
}

async function keepLooking(service, calls) {
  const look = await looker(service, calls);
  // The process is killed once it has finished, perhaps in the middle of a call.
  for (; service.status === undefined; await sleep(1000)) await look().catch((error) => assert.ok(error.code, error));
}

async function overhead() {
  console.log("Consuming 300,000 orders of 1 KiB, 20 ms a call, and being looked at every second");
  const consume = (calls) =>
    drain((scope, endpoint) => keepLooking(startMillrace(scope, endpoint, workloads.consume), calls), { count: 300_000 });
  const alone = await consume([]);
  row("CPU for each message, unwatched", alone.cpu, "µs");
  for (const [name, { calls, most }] of Object.entries(watchers)) {
    const cost = await costOfLooking(calls);
    row(`with ${name}`, (await consume(calls)).cpu, "µs");
    row("  CPU for each look", 1000 * cost, "ms");
    row("  as a share of what consuming takes in a second", (100 * cost) / ((alone.cpu * alone.rate) / 1e6), "%", most);
  }
}

async function milliseconds(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

async function browsing(scope) {
  console.log("\nBrowsing 1,000 queues, one with 1,000,000 messages of 200 bytes, on disk");
  const service = await broker(scope, { cwd: scope.folder });
  const [api, sqs, queue] = [new Console(service), new Sqs(service.broker), embedded("queue-0")];
  await Promise.all(Array.from({ length: 1000 }, (_, index) => sqs.create(`queue-${index}`)));
  await Promise.all(Array.from({ length: 100 }, () => sqs.send(queue.name, Array(10_000).fill("x".repeat(200)))));
  await sqs.send(queue.name, ["the needle"]);

  const typical = async (work) => {
    const times = [];
    for (let round = 0; round < 9; round++) times.push(await milliseconds(work));
    return median(times);
  };
  row("the list of queues", await typical(() => api.call("GET /api/queues")), "ms");
  row("a scrape", await typical(() => api.send("GET /metrics")), "ms");
  row("a page of 100 messages", await typical(() => api.call("POST /api/queues/peek", { queue, limit: 100 })), "ms");

  let page = { next: 0 };
  const search = milliseconds(async () => {
    while (page.next !== undefined) {
      page = await api.call("POST /api/queues/peek", { queue, search: "needle", from: page.next, limit: 100 });
    }
  });
  let longestWait = 0;
  while (page.next !== undefined) longestWait = Math.max(longestWait, await milliseconds(() => api.send("GET /healthz")));
  if (page.messages.length !== 1) throw new Error("the search missed the last message");
  row("a search of them all", (await search) / 1000, "s");
  row("the longest wait of another caller meanwhile", longestWait, "ms");
}

const parts = { overhead, browsing: () => scoped(browsing) };
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts)) await parts[name]();
