// The `kafka` trigger, against librdkafka's mock cluster. Most of the time goes in waiting for it to form a group.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { guarded, kafka } from "./support/kafka.mjs";
import { Sqs } from "./support/network.mjs";
import { folder, millrace, run, until } from "./support/program.mjs";
import { gate, numbered, securedPipelines, selfSigned } from "./support/streams.mjs";

const quickly = "session.timeout.ms: 4000, heartbeat.interval.ms: 300, auto.commit.interval.ms: 50, fetch.wait.max.ms: 50";
const file = (cluster, settings, steps) => `
queues: {out: {fifo: true}, dead: {}}
pipelines:
  bridge:
    trigger: {kafka: {broker: "${cluster.address}", topic: orders, options: {${quickly}}, ${settings}}}
    steps: ${steps}
`;
const records = (values, partition = 0) => values.map((value) => ({ value, partition }));

describe("kafka", { concurrency: 5 }, () => {
  it("loses nothing to kill -9, and a FIFO queue gets each record once, in its partition's order", async (t) => {
    const cluster = await kafka(t, 2);
    const service = await gate(t, { holding: 60 });
    await cluster.produce([...records(numbered(100)), ...records(numbered(100, 100), 1)]);
    const yaml = file(cluster, "", `[{sqs_send: out}, ${service.step}, {sqs_send: dead}]`);
    const first = await run(t, yaml);
    // One partition is stuck, and the other goes on to its end.
    await until("the held record", () => service.seen.includes(60) && service.seen.includes(199));
    assert.equal((await fetch(`${first.console}/readyz`)).status, 200);
    await first.stop("SIGKILL");
    service.holding = undefined;

    const sqs = new Sqs((await run(t, yaml, { cwd: first.cwd })).broker);
    const finished = new Set();
    await until("all of them", async () => {
      for (const { Body } of await sqs.take("dead")) finished.add(Body);
      return finished.size === 200;
    });
    const sent = await sqs.take("out.fifo");
    const group = (id) => sent.filter(({ Attributes }) => Attributes.MessageGroupId === id).map(({ Body }) => Body);
    assert.deepEqual([group("orders/0"), group("orders/1")], [numbered(100), numbered(100, 100)]);
  });

  it("commits at a drain all that succeeded, and not the record that is failing", async (t) => {
    const cluster = await kafka(t);
    const service = await gate(t, { failing: 3 });
    await cluster.produce(records(numbered(5)));
    const yaml = file(cluster, "", `[${service.step}, print]`);
    const first = await run(t, yaml);
    await first.logged(/answered 500/);
    assert.equal(await first.stop(), 0);
    assert.deepEqual(first.printed, [{ n: 0 }, { n: 1 }, { n: 2 }]);
    service.failing = undefined;
    assert.deepEqual(await (await run(t, yaml)).prints(2), [{ n: 3 }, { n: 4 }]);
  });

  it("gives keys, headers and tombstones, sets aside what it cannot decode, and follows a reload", async (t) => {
    const cluster = await kafka(t);
    await cluster.produce([{ value: "1\n2", key: "k", headers: { unit: "bar" } }, { value: "{" }, { key: "gone" }]);
    const steps = `[{function: "return [body, meta.offset, meta.key, meta.headers]"}, print]`;
    const bridge = await run(t, file(cluster, "encoding: json_lines, dead_letter: dead", steps));
    assert.deepEqual(await bridge.prints(3), [
      [1, 0, "k", { unit: "bar" }],
      [2, 0, "k", { unit: "bar" }],
      [null, 2, "gone", {}],
    ]);
    const [letter] = await new Sqs(bridge.broker).take("dead");
    assert.equal(letter.Body, "{");
    assert.match(letter.MessageAttributes.sourceId.StringValue, /^orders\/0\/1@/);

    writeFileSync(bridge.file, file(cluster, "encoding: text", "[print]"));
    bridge.child.kill("SIGHUP");
    await bridge.logged(/reloaded/);
    await cluster.produce(records(["later"]));
    assert.equal((await bridge.prints(4))[3], "later");
  });

  it("signs in over TLS, and names what is wrong if it cannot", async (t) => {
    const cwd = folder(t);
    for (const name of ["server", "client"]) selfSigned(cwd, name);
    const [key, cert, ca] = ["server.key", "server.pem", "client.pem"].map((name) => readFileSync(join(cwd, name)));
    const cluster = await kafka(t);
    const port = await guarded(t, cluster, { key, cert, ca, requestCert: true, username: "ann", password: "right-secret" });
    await cluster.produce(records(numbered(1)));
    const bridge = await run(t, securedPipelines("kafka", port, "orders"), { cwd });
    await bridge.logged(/password: Auth Error.*`password`/);
    await bridge.logged(/authority: TLS.*certificate verify failed/);
    await bridge.logged(/name: TLS.*certificate verify failed/);
    assert.deepEqual(await bridge.prints(1), [{ n: 0 }]);
    assert.doesNotMatch(bridge.stderr, /-secret/);
    assert.equal(await bridge.stop(), 0);
  });

  it("stops although its cluster is gone and a commit is outstanding", async (t) => {
    const cluster = await kafka(t);
    await cluster.produce(records(numbered(1)));
    const yaml = file(cluster, "", "[print]").replace(quickly, "session.timeout.ms: 300000, auto.commit.interval.ms: 300000");
    const bridge = await run(t, yaml, { args: ["--grace", "1s"] });
    await bridge.prints(1);
    await cluster.crash();
    await bridge.logged(/Network Error.*Check `broker`/);
    bridge.stop();
    await until("the exit", () => bridge.status !== undefined);
    assert.equal(bridge.status, 0);
    assert.match(bridge.stderr, /did not confirm the last commit/);
  });

  it("is ready again once its broker is back, also on a quiet topic", async (t) => {
    const cluster = await kafka(t);
    const bridge = await run(t, file(cluster, "", "[print]").replace(quickly, ""));
    const readiness = (status) => until(`a ${status}`, async () => (await fetch(`${bridge.console}/readyz`)).status === status, 30);
    await bridge.logged(/reading 1 Kafka/);
    await cluster.goDown();
    await readiness(503);
    await cluster.comeUp();
    await readiness(200);
  });

  it("is checked offline", async (t) => {
    const options = "{enable.auto.offset.store: true, sesion.timeout.ms: 1, fetch.max.bytes: a-secret}";
    const yaml = `pipelines: {p: {trigger: {kafka: {broker: [], topic: t, options: ${options}}}, steps: [print]}}`;
    const { stderr } = await millrace(["check", "a.yaml"], { cwd: folder(t, { "a.yaml": yaml }) });
    for (const cause of [/`broker` is empty/, /would break committing/, /does not know `sesion/, /that value for `fetch/]) {
      assert.match(stderr, cause);
    }
    assert.doesNotMatch(stderr, /a-secret/);
  });
});
