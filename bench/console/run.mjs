// Measures the console in Chromium: loading, 100 steps, 1,000 queues, a million messages, and its cost to the engine.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../tests/e2e/support/program.mjs";

const options = { cwd: join(root, "console"), stdio: "inherit" };
execFileSync(join(root, "tools/install-packages"), ["console"], options);
if (!existsSync(join(options.cwd, "node_modules"))) execFileSync("npm", ["ci", "--silent"], options);
execFileSync("npm", ["run", "--silent", "measure"], options);
