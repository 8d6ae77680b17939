import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { post } from "../e2e/support/network.mjs";
import { run, until } from "../e2e/support/program.mjs";
import { Ledger, pipelines } from "./ledger.mjs";

const minutes = Number(process.env.SOAK_MINUTES ?? 20);
const ordersEachSecond = 300;

const privateMebibytes = ({ child }) => readFileSync(`/proc/${child.pid}/status`, "utf8").match(/RssAnon:\s*(\d+)/)[1] / 1024;

test("reading a long script again and again leaves memory flat", async (t) => {
  const service = await run(t, pipelines.replace('positive");', `positive"); // ${"x".repeat(200_000)}`));
  const reloads = () => service.stderr.split(" reloaded ").length - 1;
  const memoryAfter = async (count) => {
    for (let done = reloads(); done < count; ++done) {
      service.child.kill("SIGHUP");
      await until("the reload", () => reloads() > done);
    }
    return privateMebibytes(service);
  };
  const warm = await memoryAfter(50);
  assert.ok((await memoryAfter(300)) < warm + 20);
});

test(`${minutes} minutes of orders, failures and reloads leave memory and open files flat`, async (t) => {
  const service = await run(t, pipelines);
  const ledger = new Ledger();
  const samples = [];
  for (let second = 0, end = Date.now() + minutes * 60_000; Date.now() < end; ++second) {
    const pace = sleep(1000);
    const wanted = ledger.confirmed + ordersEachSecond;
    await ledger.post(service, () => ledger.confirmed < wanted && service.status === undefined, "x".repeat(1000));
    assert.equal(service.status, undefined, service.stderr.slice(-1000));
    assert.equal((await post(`${service.http}/orders`, { total: -second })).status, 422);
    if (second % 10 === 0) {
      writeFileSync(service.file, pipelines.replace("0.2", `0.2${second}`));
      service.child.kill("SIGHUP");
    }
    await ledger.settle(service);
    samples.push({ mebibytes: privateMebibytes(service), files: readdirSync(`/proc/${service.child.pid}/fd`).length });
    await pace;
  }

  // The first third fills the five minutes of deduplication ids.
  const third = Math.floor(samples.length / 3);
  const peak = (key, part) => Math.max(...samples.slice(part * third, (part + 1) * third).map((sample) => sample[key]));
  t.diagnostic(`${ledger.confirmed} orders; peak MiB by third: ${[0, 1, 2].map((part) => peak("mebibytes", part).toFixed(1))}`);
  assert.ok(peak("mebibytes", 2) < peak("mebibytes", 1) * 1.1);
  // A leak too slow for that still adds some in most stretches.
  const stretch = Math.floor(third / 6);
  const floorOf = (index) => Math.min(...samples.slice(third + index * stretch).slice(0, stretch).map(({ mebibytes }) => mebibytes));
  const growths = Array.from({ length: 11 }, (_, index) => floorOf(index + 1) - floorOf(index)).sort((a, b) => a - b);
  const bytesForEachOrder = (growths[5] * 2 ** 20) / (stretch * ordersEachSecond);
  t.diagnostic(`usual growth: ${bytesForEachOrder.toFixed(1)} bytes for each order`);
  assert.ok(bytesForEachOrder < 20);
  assert.ok(peak("mebibytes", 2) < peak("mebibytes", 0) + 16);
  assert.ok(peak("files", 2) <= peak("files", 1) + 8);
  assert.equal(await service.stop(), 0);
});
