import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { folder, run } from "../e2e/support/program.mjs";
import { Ledger, pipelines } from "./ledger.mjs";

const kills = Number(process.env.KILLS ?? 1000);

test(`${kills} kill -9s under load lose nothing, and keep each group's order`, async (t) => {
  const cwd = folder(t);
  const ledger = new Ledger();
  for (let round = 1; round <= kills; ++round) {
    const service = await run(t, pipelines, { cwd });
    const posting = ledger.post(service, (status) => status === 200);
    await sleep(20 + ((round * 37) % 100));
    await service.stop("SIGKILL");
    await posting;
    // Often enough that SQS's five minutes of deduplication cover each redelivery.
    if (round % 100 !== 0 && round !== kills) continue;
    const calm = await run(t, pipelines, { cwd });
    await ledger.settle(calm);
    assert.equal(await calm.stop(), 0);
  }
  assert.ok(ledger.confirmed > kills);
  t.diagnostic(`${ledger.confirmed} orders were confirmed, and all arrived`);
});
