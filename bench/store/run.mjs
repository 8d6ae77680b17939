// The broker's queues and store with no HTTP in front. Each scenario has a process, so that its memory is its own.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { root } from "../../tests/e2e/support/program.mjs";

const program = join(root, "build/release/store_bench");
for (const scenario of execFileSync(program, { encoding: "utf8" }).trim().split("\n")) {
  execFileSync(program, [join(root, "build"), scenario], { stdio: "inherit" });
}
