// Each example passes its own tests, and does for real what it says.
import assert from "node:assert/strict";
import { test } from "node:test";
import { post, serve, Sqs } from "./support/network.mjs";
import { millrace, root, run, until } from "./support/program.mjs";
import { exampleFiles, read } from "./support/yaml_samples.mjs";

const runExample = (t, name, options) => run(t, read(`examples/${name}.yaml`), options);
const numbersTo = (count) => Array.from({ length: count }, (_, index) => index + 1);
const emptied = (sqs, queue) => until(`${queue} to empty`, async () => (await sqs.depth(queue)) === 0);

test("each passes its tests", async () => {
  const tested = exampleFiles.filter((path) => /^tests:/m.test(read(path)));
  assert.ok(tested.length >= 7);
  for (const path of tested) {
    const { status, stdout, stderr } = await millrace(["test", path], { cwd: root });
    assert.deepEqual([status, stderr], [0, ""], `${path}\n${stdout}${stderr}`);
  }
});

test("api-to-worker", async (t) => {
  const service = await runExample(t, "api-to-worker");
  const reply = await post(`${service.http}/orders`, { id: 1, country: "DE", total: 100 });
  assert.equal(reply.status, 202);
  assert.match(reply.json.job, /^[\da-f-]{36}$/);
  assert.deepEqual(await service.prints(1), [{ id: 1, country: "DE", total: 100, tax: 19 }]);
});

test("two-services: shipping starts late, and catches up", async (t) => {
  const checkout = await runExample(t, "two-services/checkout");
  for (const order of [7, 8]) await post(`${checkout.http}/checkout`, { order, card: "4111", address: "1 Mill Lane" });
  const shipping = await runExample(t, "two-services/shipping", { env: { SQS_ENDPOINT: checkout.broker } });
  assert.deepEqual((await shipping.prints(2)).map(({ parcel }) => parcel).sort(), ["P-7", "P-8"]);
  await emptied(new Sqs(checkout.broker), "paid-orders");
});

test("health-record-sync: only synced jobs are deleted, and nothing of them is logged", async (t) => {
  const written = {};
  const EHR_URL = await serve(t, ({ url, headers, body }, response) => {
    const isRefused = url.endsWith("patient-1") || headers.authorization !== "Bearer key-of-the-clinic";
    if (!isRefused) written[url] = JSON.parse(body);
    response.writeHead(isRefused ? 422 : 200).end(body);
  });
  const env = { EHR_URL, EHR_TOKEN: "key-of-the-clinic", SYNC_EVERY: "50ms" };
  const service = await runExample(t, "health-record-sync", { env, args: ["--log-level", "debug"] });
  const sqs = new Sqs(service.broker);
  await sqs.send("sync-jobs", [1, 2].map((id) => ({ patient: `patient-${id}`, record: { diagnosis: "asthma" } })));

  await service.logged(/was not synced: HTTP Error/);
  await until("one job to be left", async () => (await sqs.depth("sync-jobs")) === 1);
  assert.deepEqual(written, { "/patients/patient-2": { diagnosis: "asthma" } });
  assert.equal(await service.stop(), 0);
  assert.doesNotMatch(service.stderr + service.stdout, /patient-|asthma|key-of-the-clinic/);
});

test("fifo-by-machine", async (t) => {
  const service = await runExample(t, "fifo-by-machine");
  const machines = ["press-1", "lathe-4", "mill-2"];
  const report = async (machine) => {
    for (const sequence of [1, ...numbersTo(10)]) {
      await post(`${service.http}/machines/${machine}/readings`, { sequence, celsius: 70 });
    }
  };
  await Promise.all(machines.map(report));
  const printed = await service.prints(30);
  for (const name of machines) {
    assert.deepEqual(printed.filter(({ machine }) => machine === name).map(({ sequence }) => sequence), numbersTo(10));
  }
});

test("manual-acknowledgement", async (t) => {
  const answers = [{ state: "running", retryAfter: 1 }, { state: "done", file: "12.csv" }];
  const EXPORTS_URL = await serve(t, (_request, response) => response.end(JSON.stringify(answers.shift())));
  const service = await runExample(t, "manual-acknowledgement", { env: { EXPORTS_URL } });
  const sqs = new Sqs(service.broker);
  await sqs.send("exports", [{ export: 12 }]);
  assert.deepEqual(await service.prints(1), [{ export: 12, file: "12.csv" }]);
  await emptied(sqs, "exports");
});

test("csv-fan-out, as a spreadsheet saves it", async (t) => {
  const service = await runExample(t, "csv-fan-out");
  const rows = [0, ...numbersTo(200)].map((quantity) => `0${quantity};${quantity}\r\n`);
  assert.equal((await post(`${service.http}/stock`, `\uFEFFsku;quantity\r\n${rows.join("")}`)).status, 200);
  const printed = (await service.prints(200)).sort((left, right) => left.quantity - right.quantity);
  assert.deepEqual(printed, numbersTo(200).map((quantity) => ({ sku: `0${quantity}`, quantity })));
});
