// What scripts cost by themselves, and what becomes of the real program when one allocates without end.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { post } from "../../tests/e2e/support/network.mjs";
import { root, run } from "../../tests/e2e/support/program.mjs";

const runaways = {
  "small objects": "const all = []; for (;;) all.push({ n: all.length })",
  "a linked list": "let list = null; for (;;) list = { list }",
  "large arrays": "const all = []; for (;;) all.push(new Array(1e6).fill(all.length))",
  "one array of numbers": "const all = []; for (;;) all.push(1.5)",
  "typed arrays": "const all = []; for (;;) all.push(new Uint8Array(1e8).fill(1))",
  "a Map": "const all = new Map(); for (;;) all.set(all.size, `${all.size}`)",
  "a doubling string": "let text = 'x'; for (;;) (text += text).indexOf('y')",
  "a doubling array": "let all = [1]; for (;;) all = all.concat(all)",
  recursion: "const deeper = (all) => [deeper([all])]; deeper([])",
};

const mebibytes = (pid, name) => readFileSync(`/proc/${pid}/status`, "utf8").match(`${name}:\\s*(\\d+)`)[1] >> 10;

async function survive(name, source) {
  const cleanUps = [];
  try {
    const service = await run(
      { after: (cleanUp) => cleanUps.unshift(cleanUp) },
      `pipelines:
  greedy: {trigger: {http: /greedy}, steps: [{function: ${JSON.stringify(source)}}]}
  modest: {trigger: {http: /modest}, steps: [{set: {n: body.n + 1}}, respond]}`,
    );
    const start = performance.now();
    const { json } = await post(`${service.http}/greedy`, {});
    const took = `${Math.round(performance.now() - start)} ms`;
    const goesOn = (await post(`${service.http}/modest`, { n: 1 })).json.n === 2;
    const peak = `${mebibytes(service.child.pid, "VmHWM")} MiB`;
    console.log(name.padEnd(22), took.padStart(9), peak.padStart(9), ` ${json.error.type}; ${goesOn ? "goes on" : "MISSED"}`);
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}

if (process.argv[2] !== "runaways") {
  execFileSync(join(root, "build/release/script_bench"), ["--benchmark_min_time=0.2"], { stdio: "inherit" });
}
console.log("\nA script that allocates without end. Target: its message fails, and the process goes on.");
console.log("".padEnd(22), "fails in".padStart(9), "peak".padStart(9));
for (const [name, source] of Object.entries(runaways)) await survive(name, source);
