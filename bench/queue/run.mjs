// `millrace queue` load, redrive and dump, over HTTP to a broker synced to disk. Exits with 1 if a target is missed.
//
//   node bench/queue/run.mjs [--messages 300000]
import { appendFileSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { Sqs } from "../../tests/e2e/support/network.mjs";
import { Process, root } from "../../tests/e2e/support/program.mjs";

const { values: options } = parseArgs({ options: { messages: { type: "string", default: "300000" } } });
const target = 20_000;
const whole = (number) => Math.round(number).toLocaleString("en-US");

function writeDump(path, count, groups) {
  for (let first = 0; first < count; first += 1000) {
    const records = Array.from({ length: Math.min(1000, count - first) }, (_, index) => ({
      body: JSON.stringify({ id: first + index, total: 1, note: "x".repeat(990) }),
      groupId: groups ? `g${(first + index) % groups}` : undefined,
    }));
    appendFileSync(path, records.map((record) => JSON.stringify(record) + "\n").join(""));
  }
}

/** 0 once the process has gone. */
function privateMiB(pid) {
  try {
    return Number(readFileSync(`/proc/${pid}/status`, "utf8").match(/RssAnon:\s*(\d+)/)[1]) / 1024;
  } catch {
    return 0;
  }
}

async function measure(name, count, args, cwd) {
  const start = performance.now();
  const command = new Process(["queue", ...args, "--json", "--data", "data"], { cwd });
  let memory = 0;
  const watching = setInterval(() => (memory = Math.max(memory, privateMiB(command.child.pid))), 20);
  await command.ended;
  clearInterval(watching);
  const rate = count / ((performance.now() - start) / 1000);
  const { sent, done = sent } = command.printed[0] ?? {};
  if (command.status !== 0 || done !== count) throw new Error(`${name}: ${command.stdout}${command.stderr}`);
  const verdict = rate >= target ? "met" : "MISSED";
  console.log(
    `  ${name.padEnd(24)}${whole(rate).padStart(9)} a second ${whole(memory).padStart(4)} MiB  (${whole(target)}: ${verdict})`,
  );
  if (rate < target) process.exitCode = 1;
}

async function round(sqs, cwd, count, groups) {
  const [first, second] = ["first", "second"].map((name) => (groups ? `${name}.fifo` : name));
  for (const name of [first, second]) await sqs.create(name, groups ? { FifoQueue: "true" } : {});
  console.log(`${whole(count)} messages of 1 KiB${groups ? `, FIFO, groups: ${whole(groups)}` : ""}`);
  writeDump(join(cwd, "in"), count, groups);
  await measure("load", count, ["load", first, "in"], cwd);
  await measure("redrive", count, ["redrive", first, "--to", second], cwd);
  const repair = ["--where", "body.total > 0", "--set", "total=2"];
  await measure("redrive --where --set", count, ["redrive", second, "--to", first, ...repair], cwd);
  await measure("dump --delete", count, ["dump", first, "out", "--delete"], cwd);
  for (const file of ["in", "out"]) rmSync(join(cwd, file));
}

// On the build's disk: the temporary folder may be memory.
const cwd = mkdtempSync(join(root, "build/queue-bench-"));
const broker = new Process(["broker", "--listen", "127.0.0.1:0", "--console", "off", "--data", "data"], { cwd });
try {
  const sqs = new Sqs((await broker.logged(/http:\/\/127\.0\.0\.1:\d+/))[0]);
  const count = Number(options.messages);
  // Two sizes show whether memory depends on the size.
  await round(sqs, cwd, count / 5);
  await round(sqs, cwd, count);
  await round(sqs, cwd, count / 3, 1000);
  await round(sqs, cwd, count / 3, 1);
} finally {
  await broker.stop("SIGKILL");
  rmSync(cwd, { recursive: true });
}
