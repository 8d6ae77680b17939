// The delivery promises with real processes: replicas, a broker, and a network between them that fails.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { faultProxy } from "./support/fault_proxy.mjs";
import { serve, Sqs } from "./support/network.mjs";
import { broker, run, until } from "./support/program.mjs";

/** Longer than three visibility timeouts. */
const outageSeconds = Number(process.env.OUTAGE_SECONDS ?? 8);

/** A broker with these queues, behind a proxy. `replica(trigger, steps)` starts a process that works through that. */
async function world(t, queues, choose = () => "none") {
  const sqs = new Sqs((await broker(t, { args: ["--memory"] })).broker);
  for (const [name, attributes] of Object.entries(queues)) {
    await sqs.create(name, { VisibilityTimeout: "2", ...(name.endsWith(".fifo") && { FifoQueue: "true" }), ...attributes });
  }
  const { url, calls } = await faultProxy(t, sqs.endpoint, choose);
  const replica = (trigger, steps, timeout = "10s") => {
    const connections = { default: { endpoint: url, region: "us-east-1", timeout } };
    return run(t, JSON.stringify({ connections, pipelines: { work: { trigger: { sqs: trigger }, steps } } }));
  };
  const emptied = (queue, seconds) => until(`${queue} to empty`, async () => (await sqs.depth(queue)) === 0, seconds);
  const take = async (queue) => (await sqs.take(queue)).map(({ Body }) => JSON.parse(Body));
  return { sqs, calls, replica, emptied, take };
}

const numbered = (count) => Array.from({ length: count }, (_, id) => ({ id }));
const idsOf = (bodies) => [...new Set(bodies.map(({ id }) => id))].sort((a, b) => a - b);
const inGroups = (groups) => (body, index) => ({ MessageGroupId: `g${index % groups}`, MessageDeduplicationId: `${index}` });
const posting = (url) => ({ http: { url, method: "POST" }, into: "reply" });

// The tests mostly wait, so they run side by side.
describe("delivery", { concurrency: 3 }, () => {
  it("an outage dead-letters the poison and no good message", async (t) => {
    const RedrivePolicy = '{"deadLetterTargetArn":"arn:aws:sqs:us-east-1:000000000000:dead","maxReceiveCount":3}';
    const { sqs, replica, emptied, take } = await world(t, { dead: {}, in: { RedrivePolicy } });
    const handled = [];
    let downSince;
    let callsWhileDown = 0;
    const service = await serve(t, (request, response) => {
      const body = JSON.parse(request.body);
      if (handled.length >= 20) downSince ??= Date.now();
      const down = Date.now() < downSince + outageSeconds * 1000;
      if (down) callsWhileDown++;
      else if (!body.poison) handled.push(body);
      response.writeHead(down || body.poison ? 503 : 200).end();
    });
    await sqs.send("in", [{ poison: true }, ...numbered(300)]);
    const worker = await replica("in", [posting(service)]);
    await worker.logged(/polling stops/);
    await emptied("in", outageSeconds + 120);
    assert.match(worker.stderr, /the outage is over/);
    assert.deepEqual(await take("dead"), [{ poison: true }]);
    assert.deepEqual(idsOf(handled), idsOf(numbered(300)));
    assert.ok(callsWhileDown < 300, `${callsWhileDown} calls`);
  });

  it("a relay loses nothing to faults and kill -9", async (t) => {
    const kinds = ["throttle", "serverError", "reset", "lostReply", "failedEntry"];
    const counts = {};
    const everyFourth = ({ action }) => kinds[((counts[action] = (counts[action] ?? 0) + 1) / 4) % kinds.length];
    const { sqs, calls, replica, emptied, take } = await world(t, { in: {}, out: { VisibilityTimeout: "600" } }, everyFourth);
    const bodies = numbered(1000).map((body) => ({ ...body, secret: "diagnosis" }));
    await sqs.send("in", bodies);
    const start = () => replica("in", [{ set: { twice: "body.id * 2" } }, { sqs_send: "out" }]);
    const workers = [];
    for (const sent of [100, 300, 500]) {
      workers.push(await start());
      await until(`${sent} to be sent`, async () => (await sqs.depth("out")) >= sent);
      await workers.at(-1).stop("SIGKILL");
    }
    workers.push(await start());
    await emptied("in");
    assert.equal(await workers.at(-1).stop(), 0);

    const relayed = await take("out");
    assert.deepEqual(idsOf(relayed), idsOf(bodies));
    assert.ok(relayed.every(({ id, twice }) => twice === id * 2));
    for (const action of ["ReceiveMessage", "SendMessageBatch", "DeleteMessageBatch"]) {
      const met = new Set(calls.filter((call) => call.action === action).map(({ fault }) => fault));
      assert.deepEqual(met, new Set(["none", ...kinds]), action);
    }
    for (const { stderr } of workers) assert.doesNotMatch(stderr, /diagnosis/);
  });

  it("FIFO order holds across four replicas, one of which is killed", async (t) => {
    const [groups, count] = [12, 360];
    const queues = { "in.fifo": { VisibilityTimeout: "4" }, "out.fifo": { VisibilityTimeout: "600" } };
    const { sqs, replica, emptied, take } = await world(t, queues);
    const workers = [];
    const callers = new Set();
    let killed;
    const service = await serve(t, async (request, response) => {
      const caller = Number(request.url.slice(1));
      callers.add(caller);
      if (JSON.parse(request.body).id >= count / 2) killed ??= workers[caller].stop("SIGKILL");
      await sleep(5);
      response.end();
    });
    for (const index of [0, 1, 2, 3]) {
      workers.push(await replica({ queue: "in.fifo", concurrency: 2 }, [posting(`${service}/${index}`), { sqs_send: "out.fifo" }]));
    }
    await sqs.send("in.fifo", numbered(count), inGroups(groups));
    await emptied("in.fifo");
    assert.equal(await killed, "SIGKILL");
    assert.ok(callers.size > 1);

    const byGroup = (bodies) => bodies.sort((a, b) => (a.id % groups) - (b.id % groups));
    assert.deepEqual(byGroup(await take("out.fifo")), byGroup(numbered(count)));
  });

  it("equal bodies both reach a FIFO queue, once each, when a reply is lost", async (t) => {
    let sends = 0;
    const loseFirst = ({ action }) => (action === "SendMessageBatch" && ++sends === 1 ? "lostReply" : "none");
    const { sqs, replica, emptied, take } = await world(t, { in: {}, "out.fifo": {} }, loseFirst);
    await sqs.send("in", [{ tick: 1 }, { tick: 1 }]);
    await replica("in", [{ sqs_send: { queue: "out.fifo", group_id: "ticks" } }]);
    await emptied("in");
    assert.ok(sends > 1);
    assert.deepEqual(await take("out.fifo"), [{ tick: 1 }, { tick: 1 }]);
  });

  it("a poll that is never answered is given up, with a warning", async (t) => {
    let polls = 0;
    const ignoreFirst = ({ action }) => (action === "ReceiveMessage" && ++polls === 1 ? "silence" : "none");
    const { sqs, calls, replica } = await world(t, { in: {} }, ignoreFirst);
    await sqs.send("in", numbered(1));
    const worker = await replica({ queue: "in", wait_time: "1s" }, ["print"], "1s");
    await worker.prints(1);
    assert.match(worker.stderr, /cannot receive from in.*Timeout/);
    const [ignored, next] = calls.filter(({ action }) => action === "ReceiveMessage");
    assert.notEqual(next.port, ignored.port);
  });

  it("a long poll outlasts the connection's timeout", async (t) => {
    const { sqs, calls, replica } = await world(t, { in: {} });
    const worker = await replica("in", ["print"], "2s");
    const poll = await until("a long poll", () => calls.find(({ input }) => input.WaitTimeSeconds === 20));
    await sleep(3000);
    assert.equal(calls.at(-1), poll);
    await sqs.send("in", numbered(1));
    await worker.prints(1);
    assert.doesNotMatch(worker.stderr, /cannot receive/);
  });

  it("on SIGTERM a step that outlasts the visibility timeout runs once, and is deleted", async (t) => {
    const { sqs, replica } = await world(t, { in: { VisibilityTimeout: "3" } });
    const responses = [];
    const service = await serve(t, (request, response) => responses.push(response));
    await sqs.send("in", numbered(1));
    const leaving = await replica("in", [posting(service)]);
    await until("the step to start", () => responses.length > 0);
    const stopped = leaving.stop();
    await replica("in", [posting(service)]);
    await sleep(4000);
    responses[0].end();
    assert.equal(await stopped, 0);
    assert.equal(responses.length, 1);
    assert.equal(await sqs.depth("in"), 0);
  });
});
