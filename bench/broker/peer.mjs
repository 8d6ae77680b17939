// fauxqs, the in-memory SQS that the broker is measured against.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../tests/e2e/support/program.mjs";

const version = "2.8.0";

/** Installs fauxqs if it is missing, and says how to start it. */
export function installPeer() {
  const cwd = join(root, `build/fauxqs-${version}`);
  if (!existsSync(join(cwd, "node_modules/fauxqs"))) {
    execFileSync("npm", ["install", "--prefix", cwd, "--silent", "--ignore-scripts", `fauxqs@${version}`]);
  }
  // Its own command would listen on every interface.
  const script = `import { buildApp } from "fauxqs";
    console.error(await buildApp({ logger: false }).listen({ host: "127.0.0.1", port: 0 }));`;
  return { command: process.execPath, args: ["--input-type=module", "--eval", script], cwd };
}
