// Pipelines at their defaults, beside sqs-consumer at its best. Exits with 1 if a target is missed.
//
//   node bench/pipeline/run.mjs [PART...] [--no-peer] [--only TEXT]
//
// The parts are the keys of `parts`. With `--only`, it runs just the workloads whose names hold that text.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { embedded } from "./embedded.mjs";
import { cpuSeconds, drain, here, millrace, peer, residentMebibytes, scoped, startEndpoint, startMillrace, workloads } from "./rig.mjs";

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { "no-peer": { type: "boolean" }, only: { type: "string", default: "" } },
});

const backlog = 300_000;
const kibibyte = 1024;
const number = (value, digits = 0) =>
  value?.toLocaleString("en-US", { minimumFractionDigits: digits, maximumFractionDigits: digits }) ?? "";

function row(label, ...cells) {
  console.log(`  ${label.padEnd(46)}${cells.map((cell) => cell.padStart(12)).join("")}`.trimEnd());
}

function heading(text) {
  console.log(`\n${text}`);
  row("", "a second", "CPU µs each", "calls each", "peak MiB", "endpoint", "peer's rate", "peer's CPU");
}

function show(label, { rate, cpu, calls, memory, endpointLoad }, rival) {
  const load = endpointLoad === undefined ? "" : `${number(100 * endpointLoad)}%`;
  row(label, number(rate), number(cpu, 1), number(calls, 3), number(memory), load, number(rival?.rate), number(rival?.cpu, 1));
}

function target(label, value, digits, { least = -Infinity, most = Infinity }) {
  const met = value >= least && value <= most;
  const wanted = most === Infinity ? `at least ${least}` : `at most ${most}`;
  row(`  ${label}`, number(value, digits), `  (${wanted}: ${met ? "met" : "MISSED"})`);
  if (!met) process.exitCode = 1;
}

const ours = (workload, settings) => drain(millrace(workloads[workload]), { relays: workload === "relay", ...settings });

function theirs(workload, settings) {
  if (options["no-peer"]) return undefined;
  if (!existsSync(join(here, "node_modules/sqs-consumer"))) {
    execFileSync("npm", ["ci", "--no-audit", "--no-fund", "--loglevel=error"], { cwd: here, stdio: "inherit" });
  }
  return drain(peer(workload), { relays: workload === "relay", ...settings });
}

/** Messages a second between two moments of a run, given in tenths of a second. */
function rateBetween({ deletedByTenthOfSecond: deleted }, from, to) {
  return ((deleted[to] - deleted[from]) * 10) / (to - from);
}

const laterRate = (result, from) => rateBetween(result, from, result.deletedByTenthOfSecond.length - 2);

async function speed() {
  heading("300,000 orders of 1 KiB, 20 ms a call");
  for (const [workload, calls] of Object.entries({ consume: 0.21, relay: 0.315 })) {
    if (!workload.includes(options.only)) continue;
    const result = await ours(workload, { count: backlog });
    const rival = await theirs(workload, { count: backlog });
    show(workload, result, rival);
    if (rival) {
      target("times the peer's rate", result.rate / rival.rate, 1, { least: 5 });
      target("times less CPU than the peer", rival.cpu / result.cpu, 1, { least: 5 });
    }
    target("calls a message", result.calls, 3, { most: calls });
    target("MiB", result.memory, 0, { most: 200 });
  }
}

async function scale() {
  heading("Consuming, under other conditions");
  const plain = await ours("consume", { count: backlog, quietMs: 2500 });
  show("a backlog that appears on an idle queue", plain);
  target("% of full speed from 0.7 to 1 s", (100 * rateBetween(plain, 7, 10)) / laterRate(plain, 10), 0, { least: 90 });
  target("ms from the start to the first call", plain.firstCallMs, 0, { most: 100 });
  const secure = await ours("consume", { count: backlog, quietMs: 2500, tls: true });
  show("the same over TLS", secure);
  target("% of the plain rate", (100 * secure.rate) / plain.rate, 0, { least: 80 });
  row("  % after 2.5 s, when most handshakes are over", number((100 * laterRate(secure, 25)) / laterRate(plain, 25)));
  const deep = await ours("consume", { count: 4 * backlog });
  show("a backlog of 1,200,000", deep);
  target("MiB", deep.memory, 0, { most: 200 });
}

async function slowSteps() {
  heading("Behind a slow `http` step");
  const replicated = (replicas) => drain(millrace(["http: ENDPOINT/slow/200"], replicas), { count: 2000 * replicas });
  const [one, four] = [await replicated(1), await replicated(4)];
  show("200 ms, one replica", one);
  show("200 ms, four replicas", { rate: four.rate, calls: four.calls });
  target("times one replica", four.rate / one.rate, 2, { least: 3.6 });

  const step = "http: {url: ENDPOINT/slow/50, max_in_flight: 1000}";
  const fifo = await drain(millrace([step]), { count: 150_000, groups: 1000 });
  show("50 ms, FIFO with 1,000 groups", fifo);
  // A group's turn is ten steps and a delete; a poll can be waiting for it already.
  const possible = (1000 * 10) / (10 * 0.05 + 0.02);
  target("% of what the locks allow", (100 * fifo.rate) / possible, 0, { least: 80 });
}

async function trickle() {
  heading("Relaying a trickle");
  const single = await ours("relay", { count: 2000, roundTripMs: 0, gapMs: 1, lockstep: true });
  const sorted = single.latencies.sort((a, b) => a - b);
  show("one at a time, no delay on calls", single);
  row("  ms from the queue to the next, median", number(1000 * sorted[sorted.length / 2], 2));
  target("at the 99th percentile", 1000 * sorted[sorted.length * 0.99], 2, { most: 2 });
  for (const roundTripMs of [1, 20]) {
    const steady = await ours("relay", { count: 1000, gapMs: 5, roundTripMs });
    show(`200 a second, ${roundTripMs} ms a call`, steady);
    target("calls a message", steady.calls, 2, { most: 1 });
  }
}

async function inputs() {
  heading("Other inputs, 1 KiB and 20 ms a call unless stated; the peer gets a fifth of the messages");
  const count = 100_000;
  const whole = [workloads.relay[0], "function: body.tax = body.total * 0.2", workloads.relay[2]];
  const cases = [
    ["relay 100 B", "relay", { bytes: 100 }],
    ["relay 16 KiB", "relay", { bytes: 16 * kibibyte, count: 15_000 }],
    ["relay 100 to 900 KiB", "relay", { bytes: 100 * kibibyte, mostBytes: 900 * kibibyte, count: 1000 }, 400],
    ["consume 1 MiB", "consume", { bytes: kibibyte * kibibyte, count: 500 }],
    ["relay JSON 100 deep", "relay", { shape: "deep" }],
    ["relay JSON 400 wide, 4 KiB", "relay", { shape: "wide", bytes: 4 * kibibyte, count: 50_000 }],
    ["relay non-ASCII JSON", "relay", { shape: "unicode" }],
    ["relay ten attributes", "relay", { attributes: 10 }],
    ["relay by a function", "relay", { steps: whole }],
    ["relay, 0 ms a call", "relay", { roundTripMs: 0 }],
    ["relay, 100 ms a call", "relay", { roundTripMs: 100 }],
    ["consume FIFO, 1 group", "consume", { groups: 1, count: 1000 }],
    ["consume FIFO, 100 groups", "consume", { groups: 100, count: 50_000 }],
    ["consume FIFO, 100,000 groups", "consume", { groups: 100_000, count: 200_000 }],
  ];
  for (const [name, workload, { steps = workloads[workload], ...given }, mebibytes] of cases) {
    if (!name.includes(options.only)) continue;
    const settings = { count, relays: workload === "relay", ...given };
    const result = await drain(millrace(steps), settings);
    const fewer = settings.count / 5;
    show(name, result, await theirs(workload, { ...settings, count: fewer, groups: Math.min(settings.groups ?? 0, fewer / 2) }));
    if (mebibytes) target("MiB", result.memory, 0, { most: mebibytes });
  }
}

function onEmbeddedBroker() {
  heading("100,000 orders of 1 KiB on the embedded broker, synced to disk");
  return embedded(100_000, show);
}

/** Watches pipelines for a minute, soon after they have worked through a backlog between them. */
function idleMinute(pipelines) {
  return scoped(async (scope) => {
    const endpoint = await startEndpoint(scope, { count: 20_000, roundTripMs: 20, quietMs: 1000 });
    const queues = Array.from({ length: pipelines }, (_, index) => `orders-${index}`);
    const { child } = startMillrace(scope, endpoint, workloads.relay, queues);
    while (!(await endpoint.next()).seconds);
    await sleep(10_000);
    const look = async () => [Number(await (await fetch(`${endpoint.url}/calls`)).text()), cpuSeconds(child)];
    const before = await look();
    await sleep(60_000);
    const [calls, cpu] = (await look()).map((value, index) => value - before[index]);
    return { calls, cpu, memory: residentMebibytes(child) };
  });
}

async function idle() {
  console.log("\nAn idle minute, after a backlog");
  const [one, many] = await Promise.all([idleMinute(1), idleMinute(200)]);
  target("calls of one pipeline", one.calls, 0, { most: 4 });
  target("MiB of 200 pipelines", many.memory, 0, { most: 150 });
  target("% of a core for 200 pipelines", (100 * many.cpu) / 60, 2, { most: 1 });
}

const parts = { speed, scale, slow: slowSteps, trickle, inputs, embedded: onEmbeddedBroker, idle };
try {
  const unknown = positionals.find((name) => !(name in parts));
  if (unknown) throw new Error(`there is no part \`${unknown}\`; choose from ${Object.keys(parts).join(", ")}`);
  for (const name of positionals.length > 0 ? positionals : Object.keys(parts)) await parts[name]();
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
