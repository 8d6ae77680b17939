// Changing the file under a running program.
import assert from "node:assert/strict";
import { renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { connectionTo, Console } from "./support/console.mjs";
import { post, Sqs } from "./support/network.mjs";
import { broker, folder, run, until } from "./support/program.mjs";

const relay = (version) => `
queues: {orders: {fifo: true, visibility_timeout: 10m}}
pipelines:
  intake:
    description: version ${version}
    trigger: {http: /orders}
    steps: [{sqs_send: {queue: orders, group_id: "{{ body.group }}"}}]
  worker:
    trigger: {sqs: {queue: orders, wait_time: 1s}}
    steps: [{set: {version: ${version}}}, print]
`;

function save(path, text) {
  writeFileSync(`${path}.new`, text);
  renameSync(`${path}.new`, path);
}

const reloadsOf = (service) => service.stderr.split(" reloaded millrace.yaml").length - 1;

/** Eight callers post numbered orders all the while. Each must be printed once, and in its caller's order. */
async function reloadUnderLoad(service, count, fileFor) {
  let reloading = true;
  const caller = async (group) => {
    let number = 0;
    for (; reloading; number++) {
      const reply = await post(`${service.http}/orders`, { group, number });
      assert.equal(reply.status, 200, reply.text);
    }
    return number;
  };
  const reload = async () => {
    for (let version = 1; version <= count; version++) {
      save(service.file, fileFor(version));
      service.child.kill("SIGHUP");
      await until(() => `reload ${version} in:\n${service.stderr}`, () => reloadsOf(service) >= version);
    }
  };
  const groups = [..."abcdefgh"];
  const [, ...posted] = await Promise.all([reload().finally(() => (reloading = false)), ...groups.map(caller)]);
  await service.prints(posted.reduce((sum, each) => sum + each));
  assert.equal(await service.stop(), 0);

  const { printed } = service;
  for (const [index, group] of groups.entries()) {
    const numbers = printed.filter((order) => order.group === group).map(({ number }) => number);
    assert.deepEqual(numbers, [...Array(posted[index]).keys()]);
  }
  assert.ok(new Set(printed.map(({ version }) => version)).size > 1, "the load should have spanned the reloads");
}

describe("reloading", { concurrency: 2 }, () => {
  test("a hundred reloads under load lose nothing, repeat nothing and keep FIFO order", async (t) => {
    await reloadUnderLoad(await run(t, relay(0)), 100, relay);
  });

  test("the same holds on a connection, where a poll cannot be taken back", async (t) => {
    const remote = await broker(t, { args: ["--memory"] });
    await new Sqs(remote.broker).create("orders.fifo", { FifoQueue: "true", VisibilityTimeout: "600" });
    const fileFor = (version) => connectionTo(remote) + relay(version);
    await reloadUnderLoad(await run(t, fileFor(0)), 15, fileFor);
  });

  test("--watch restarts only what changed, and a bad file leaves all running", async (t) => {
    const file = `
pipelines:
  steady: {trigger: {http: /steady}, steps: [respond]}
  scripted: {trigger: {http: /scripted}, steps: [{function: {file: step.js}}, respond]}
`;
    const cwd = folder(t, { "step.js": "return {version: 1};" });
    const service = await run(t, file, { cwd, args: ["--watch"] });
    const version = async () => (await post(`${service.http}/scripted`, {})).json.version;
    const lastFailed = async () => (await new Console(service).metrics()).millrace_last_reload_failed;
    save(join(cwd, "step.js"), "return {version: 2};");
    await service.logged(/stopped scripted; started scripted\n/);
    assert.equal(await version(), 2);

    for (const [spoil, report] of [
      [() => save(service.file, file.replace("[respond]", "[respnd]")), /millrace.yaml:3:\d+: .*`respond`.*\n.*not reloaded/],
      [() => save(service.file, ""), /not reloaded.*is empty/],
      [() => rmSync(service.file), /not reloaded.*cannot read/],
    ]) {
      spoil();
      await service.logged(report);
      assert.deepEqual([await version(), await lastFailed()], [2, 1]);
    }
    save(service.file, `# Only a comment is new.${file}`);
    await service.logged(/stopped none; started none/);
    assert.deepEqual([await lastFailed(), reloadsOf(service)], [0, 2]);
  });
});
