// It mounts a small file system, so it needs root.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folder, run } from "../e2e/support/program.mjs";
import { Ledger, pipelines } from "./ledger.mjs";

test("a full disk refuses orders, loses none, and takes them again once there is room", async (t) => {
  const disk = folder(t);
  execFileSync("mount", ["-t", "tmpfs", "-o", "size=400m", "tmpfs", disk]);
  try {
    const ballast = join(disk, "ballast");
    writeFileSync(ballast, Buffer.alloc(320 << 20));
    const start = () => run(t, pipelines, { args: ["--data", join(disk, "data")] });
    const ledger = new Ledger();
    const first = await start();
    await ledger.post(first, (status) => status === 200, "x".repeat(50_000));
    await first.logged(/disk|room|space/i);
    await first.stop("SIGKILL");

    const second = await start();
    rmSync(ballast);
    await ledger.settle(second);
    const before = ledger.confirmed;
    await ledger.post(second, () => ledger.confirmed < before + 100);
    await ledger.settle(second);
    assert.ok(before > 100);
    assert.equal(await second.stop(), 0);
  } finally {
    execFileSync("umount", ["--lazy", disk]);
  }
});
