// The `mqtt` trigger, against a real mosquitto.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { describe, it } from "node:test";
import { freePort, mosquitto } from "./support/mosquitto.mjs";
import { Sqs } from "./support/network.mjs";
import { folder, millrace, run, until } from "./support/program.mjs";
import { gate, numbered, securedPipelines, selfSigned } from "./support/streams.mjs";

const file = (broker, settings, steps) => `
queues: {out: {fifo: true}, dead: {}}
pipelines:
  bridge:
    trigger: {mqtt: {broker: "${broker.address}", topic: "plant/#", ${settings}}}
    steps: ${steps}
`;

async function subscribed(t, yaml, options) {
  const service = await run(t, yaml, options);
  await service.logged(/subscribed/);
  return Object.assign(service, { sqs: new Sqs(service.broker) });
}

describe("mqtt", { concurrency: 3 }, () => {
  it("keeps its connection alive while it holds an acknowledgement back", async (t) => {
    const broker = await mosquitto(t, "log_type all");
    const service = await gate(t, { failing: 0 });
    const bridge = await subscribed(t, file(broker, "keep_alive: 5s, backoff: {max: 1s}", `[${service.step}, print]`));
    await broker.publish("plant/a", numbered(2));
    await bridge.logged(/answered 500/);
    await broker.server.logged(/Sending PUBLISH[^]*Received PINGREQ/);
    assert.doesNotMatch(broker.server.stderr, /Received PUBACK/);
    service.failing = undefined;
    await broker.server.logged(/Received PUBACK[^]*Received PUBACK/);
    assert.deepEqual(await bridge.prints(2), [{ n: 0 }, { n: 1 }]);
  });

  it("is ready once it has subscribed, also while a step's service is down", async (t) => {
    const readiness = async ({ console }) => (await fetch(`${console}/readyz`)).text();
    const silent = createServer((socket) => socket.on("error", () => {}).resume()).listen(0, "127.0.0.1");
    t.after(() => void silent.close());
    await once(silent, "listening");
    const waiting = await run(t, file({ address: `127.0.0.1:${silent.address().port}` }, "", "[print]"));
    assert.match(await readiness(waiting), /^not ready/);

    const broker = await mosquitto(t);
    const bridge = await subscribed(t, file(broker, "", `[${(await gate(t, { failing: 0 })).step}]`));
    await broker.publish("plant/a", numbered(1));
    await until("the outage", async () => (await readiness(bridge)) === "ready\nbridge: outage (Service Unavailable)\n");
  });

  for (const protocol of ["5", "3.1.1"]) {
    it(`MQTT ${protocol} loses nothing to kill -9, and repeats nothing after a drain`, async (t) => {
      const broker = await mosquitto(t);
      const service = await gate(t, { holding: 60 });
      const yaml = file(broker, `protocol: ${protocol}`, `[${service.step}, {sqs_send: out}]`);
      const first = await subscribed(t, yaml);
      await broker.publish("plant/a", numbered(100));
      await until("the held message", () => service.seen.includes(60));
      await first.stop("SIGKILL");
      service.holding = undefined;
      await broker.publish("plant/a", numbered(10, 100));

      const second = await subscribed(t, yaml, { cwd: first.cwd });
      const bodies = new Set();
      await until("all of them", async () => {
        for (const { Body } of await second.sqs.take("out.fifo")) bodies.add(Body);
        return bodies.size >= 110;
      });
      assert.deepEqual([...bodies], numbered(110));
      assert.equal(await second.stop(), 0);

      service.seen = [];
      await broker.publish("plant/a", numbered(1, 110));
      await subscribed(t, yaml, { cwd: first.cwd });
      await until("the last", () => service.seen.includes(110));
      assert.deepEqual(service.seen, [110]);
    });
  }

  it("decodes, sets aside what keeps failing, and outlives its broker", async (t) => {
    const broker = await mosquitto(t);
    const steps = `[{function: "if (body.id === 'bad') throw new Error('no'); return [body.id, meta.topic, meta.headers]"}, print]`;
    const bridge = await subscribed(t, file(broker, "encoding: csv, dead_letter: {queue: dead, after: 2}", steps));
    await broker.publish("plant/é 1", ["id\n1\n2", Buffer.from([0, 255]), "id\nbad", "id\n3"], { unit: "bar" });
    assert.deepEqual(await bridge.prints(3), ["1", "2", "3"].map((id) => [id, "plant/é 1", { unit: "bar" }]));
    const dead = await bridge.sqs.take("dead");
    assert.deepEqual(dead.map(({ Body }) => Body), ["AP8=", "id\nbad"]);
    assert.equal(dead[0].MessageAttributes.bodyEncoding.StringValue, "base64");

    await broker.restart();
    await bridge.logged(/subscribed[^]*subscribed/);
    await broker.publish("plant/b", ["id\n4"]);
    assert.deepEqual((await bridge.prints(4))[3], ["4", "plant/b", {}]);
  });

  it("signs in over TLS, and names what is wrong if it cannot", async (t) => {
    const cwd = folder(t);
    for (const name of ["server", "client"]) selfSigned(cwd, name);
    execFileSync("mosquitto_passwd", ["-c", "-b", "passwords", "ann", "right-secret"], { cwd });
    const port = await freePort();
    const broker = await mosquitto(t, `listener ${port} 127.0.0.1
certfile ${cwd}/server.pem
keyfile ${cwd}/server.key
cafile ${cwd}/client.pem
require_certificate true
password_file ${cwd}/passwords`);
    const bridge = await run(t, securedPipelines("mqtt", port, "t"), { cwd });
    await bridge.logged(/good: subscribed/);
    await bridge.logged(/password: Auth Error.*`password`/);
    await bridge.logged(/authority: TLS.*certificate verify failed/);
    await bridge.logged(/name: TLS.*(host name|hostname)/);
    const large = { note: "x".repeat(100_000) };
    await broker.publish("t", [JSON.stringify(large), ...numbered(50)]);
    assert.deepEqual(await bridge.prints(51), [large, ...numbered(50).map((line) => JSON.parse(line))]);
    assert.equal(await bridge.stop(), 0);
    assert.doesNotMatch(bridge.stderr, /-secret/);
  });

  it("is checked offline", async (t) => {
    const yaml = `pipelines: {p: {trigger: {mqtt: {broker: "mqtt://localhost", topic: "a/#/b", password: x}}, steps: [print]}}`;
    const { stderr } = await millrace(["check", "a.yaml"], { cwd: folder(t, { "a.yaml": yaml }) });
    for (const cause of [/no scheme/, /whole level/, /needs a `username`/]) assert.match(stderr, cause);
  });
});
