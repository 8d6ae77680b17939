// The broker, synced to disk, beside fauxqs in memory. Exits with 1 if a target is missed.
//
//   node bench/broker/run.mjs [speed] [scale] [queues] [polls] [--seconds 3] [--only WORD]
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { parseArgs } from "node:util";
import { Sqs } from "../../tests/e2e/support/network.mjs";
import { Process, root, until } from "../../tests/e2e/support/program.mjs";
import { installPeer } from "./peer.mjs";

const { values: options, positionals: parts } = parseArgs({
  allowPositionals: true,
  options: { seconds: { type: "string", default: "3" }, only: { type: "string", default: "" } },
});

const workloads = [
  { name: "batches of ten 1 KiB bodies", target: 3.3 },
  { name: "the same behind 100,000", backlog: 100_000 },
  { name: "single messages", load: { batch: 1 } },
  { name: "the Query protocol", load: { query: 1 }, peerLacksIt: true },
  { name: "FIFO, 1 group", load: { groups: 1 } },
  { name: "FIFO, 100,000 groups", load: { groups: 100_000 }, backlog: 100_000 },
  { name: "1 MiB bodies", load: { batch: 1, bytes: 1 << 20 } },
];

const whole = (number) => Math.round(number).toLocaleString("en-US");

function report(name, figure, target, met) {
  const verdict = target ? `  (${target}: ${met ? "met" : "MISSED"})` : "";
  console.log(`  ${name.padEnd(34)}${figure}${verdict}`);
  if (target && !met) process.exitCode = 1;
}

/** Runs `use` once the program has logged its URL, then kills it. */
async function withServer({ args, ...how }, use) {
  const server = new Process(args, how);
  try {
    const address = /http:\/\/127\.0\.0\.1:\d+/;
    // `logged` alone would look too seldom to time a start.
    await Promise.race([once(server.child.stderr, "data"), server.ended]);
    const [url] = await server.logged(address);
    return await use(new Sqs(url), server.child.pid);
  } finally {
    await server.stop("SIGKILL");
  }
}

/** The folder is on the build's disk: the temporary one may be memory. */
async function withFolder(use) {
  const folder = mkdtempSync(join(root, "build/broker-bench-"));
  try {
    return await use(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const withBroker = (folder, use) =>
  withServer({ args: ["broker", "--listen", "127.0.0.1:0", "--console", "off", "--data", folder] }, use);
const withNewBroker = (use) => withFolder((folder) => withBroker(folder, use));

async function generateLoad(url, settings) {
  const args = Object.entries({ url, seconds: options.seconds, ...settings }).map((pair) => pair.join("="));
  const generator = new Process(args, { command: join(root, "build/release/broker_load") });
  if ((await generator.ended) !== 0) throw new Error(generator.stderr);
  return Number(generator.stdout);
}

async function rate(sqs, { load = {}, backlog, rounds = 1 }) {
  const name = load.groups ? "bench.fifo" : "bench";
  await sqs.create(name, load.groups ? { FifoQueue: "true" } : {});
  // The peer's own URLs have a host name that need not resolve.
  const QueueUrl = sqs.url(name);
  if (backlog) await generateLoad(QueueUrl, { ...load, fill: backlog });
  await generateLoad(QueueUrl, { ...load, seconds: 1 }); // Lets the peer's compiler warm up.
  let best = 0;
  for (let round = 0; round < rounds; ++round) best = Math.max(best, await generateLoad(QueueUrl, load));
  return best;
}

async function speed() {
  const peer = installPeer();
  console.log("Messages a second through send, receive and delete, on 64 connections");
  report("", "Millrace".padStart(9) + "fauxqs".padStart(9));
  for (const workload of workloads.filter(({ name }) => name.includes(options.only))) {
    let [ours, theirs] = [0, 0];
    // Other work on the machine only ever slows a run, so where there is a target each gets its best of three.
    for (let round = 0; round < (workload.target ? 3 : 1); ++round) {
      ours = Math.max(ours, await withNewBroker((sqs) => rate(sqs, workload)));
      if (!workload.peerLacksIt) theirs = Math.max(theirs, await withServer(peer, (sqs) => rate(sqs, workload)));
    }
    if (workload.peerLacksIt) {
      report(workload.name, whole(ours).padStart(9) + "-".padStart(9));
      continue;
    }
    const figures = `${whole(ours).padStart(9)}${whole(theirs).padStart(9)}${(ours / theirs).toFixed(2).padStart(7)}x`;
    report(workload.name, figures, workload.target && `${workload.target}x`, ours / theirs >= workload.target);
  }
}

const privateMiB = (pid) => Number(readFileSync(`/proc/${pid}/status`, "utf8").match(/RssAnon:\s*(\d+)/)[1]) / 1024;

/** From the start of the process to its first answer. */
function startingTime(folder, firstCall) {
  const start = performance.now();
  return withBroker(folder, async (sqs) => {
    await firstCall(sqs);
    return performance.now() - start;
  });
}

async function deepBacklog(folder) {
  const usual = await withNewBroker((sqs) => rate(sqs, { rounds: 3 }));
  await withBroker(folder, async (sqs, pid) => {
    const deep = await rate(sqs, { backlog: 1_000_000, rounds: 3 });
    const share = (100 * deep) / usual;
    report("behind 1,000,000", `${whole(deep)} a second, ${whole(share)}% of ${whole(usual)}`, "80%", share >= 80);
    const memory = privateMiB(pid);
    report("its private memory", `${whole(memory)} MiB`, "under 300", memory < 300);
  });
  const restart = await startingTime(folder, async (sqs) => {
    const { Messages } = await sqs.call("ReceiveMessage", { QueueUrl: "bench" });
    if (!Messages) throw new Error("the backlog is gone");
  });
  report("its restart after kill -9", `${whole(restart)} ms`, "under 3,000", restart < 3000);
}

/** Calls `action` with each number below `count`, 64 at a time. */
async function forEach(count, action) {
  let next = 0;
  const worker = async () => {
    while (next < count) await action(next++);
  };
  await Promise.all(Array.from({ length: 64 }, worker));
}

async function manyQueues(folder) {
  await withBroker(folder, async (sqs, pid) => {
    const start = performance.now();
    await forEach(10_000, (number) => sqs.call("CreateQueue", { QueueName: `q${number}` }));
    report("making 10,000 queues", `${whole(performance.now() - start)} ms, ${whole(privateMiB(pid))} MiB`);
    report("one more beside them", `${whole(await rate(sqs, {}))} a second`);
  });
  const restart = await startingTime(folder, (sqs) => sqs.call("GetQueueUrl", { QueueName: "q9999" }));
  report("their restart", `${whole(restart)} ms`);
}

/** On a connection of its own. `fetch` would spend seconds on opening this many. */
function longPoll(QueueUrl) {
  const headers = { "Content-Type": "application/x-amz-json-1.0", "X-Amz-Target": "AmazonSQS.ReceiveMessage" };
  const call = request(QueueUrl, { method: "POST", agent: false, headers });
  call.end(JSON.stringify({ WaitTimeSeconds: 20 }));
  return once(call, "response").then(([response]) => json(response));
}

async function manyPolls(sqs, pid) {
  const count = 10_000;
  const { QueueUrl } = await sqs.create("polled");
  const polls = [];
  while (polls.length < count) {
    // A thousand at a time stay within the kernel's queue of new connections.
    polls.push(...Array.from({ length: 1000 }, () => longPoll(QueueUrl)));
    await until("the polls to be accepted", () => readdirSync(`/proc/${pid}/fd`).length > polls.length);
  }
  const memory = privateMiB(pid);
  report("beside 10,000 long polls", `${whole(await rate(sqs, {}))} a second, ${whole(memory)} MiB`);
  const start = performance.now();
  await generateLoad(QueueUrl, { fill: count });
  const served = (await Promise.all(polls)).filter((reply) => reply.Messages).length;
  report("polls given a message", `${whole(served)} in ${whole(performance.now() - start)} ms`, "all", served === count);
}

async function scale() {
  console.log("Scale");
  await fetch("data:,"); // Node.js loads its client at the first use.
  const cold = await withFolder((folder) => startingTime(folder, (sqs) => sqs.call("ListQueues", {})));
  report("first answer from an empty folder", `${whole(cold)} ms`, "under 100", cold < 100);
  await withFolder(deepBacklog);
}

const all = { speed, scale, queues: () => withFolder(manyQueues), polls: () => withNewBroker(manyPolls) };
for (const part of parts.length > 0 ? parts : Object.keys(all)) await all[part]();
