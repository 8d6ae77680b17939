// Each encoding at 1 KiB and at 1 MiB, in both directions. Exits with 1 if a target is missed.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { root } from "../../tests/e2e/support/program.mjs";

const flags = ["--benchmark_format=json", "--benchmark_filter=/(1024|1048576)/"];
const { benchmarks } = JSON.parse(execFileSync(join(root, "build/release/codec_bench"), flags));

function megabytesASecond(direction, encoding, size) {
  return benchmarks.find(({ name }) => name.startsWith(`${direction}/${encoding}/${size}/`)).bytes_per_second / 1e6;
}

function row(label, cells, note = "") {
  console.log(`  ${label.padEnd(14)}${cells.map((cell) => cell.padStart(14)).join("")}  ${note}`.trimEnd());
}

console.log("MB a second, for an order or its line items. Time counts as linear if 1 MiB keeps a third of 1 KiB's rate.");
row("", ["decode 1 KiB", "decode 1 MiB", "encode 1 KiB", "encode 1 MiB"]);
for (const encoding of new Set(benchmarks.map(({ name }) => name.split("/")[1]))) {
  const [decode, encode] = ["decode", "encode"].map((way) => [1024, 1048576].map((size) => megabytesASecond(way, encoding, size)));
  const targets = { linear: [decode, encode].every(([small, large]) => large >= small / 3) };
  if (/csv|json/.test(encoding)) targets["decodes at 100 or more"] = Math.min(...decode) >= 100;
  const notes = Object.entries(targets).map(([wanted, met]) => `${wanted}: ${met ? "met" : "MISSED"}`);
  row(encoding, [...decode, ...encode].map((rate) => Math.round(rate).toLocaleString("en-US")), `(${notes.join("; ")})`);
  if (Object.values(targets).includes(false)) process.exitCode = 1;
}
