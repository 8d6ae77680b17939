// `kill -9` on the real broker. KILLS=200 makes a campaign of it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Sqs } from "./support/network.mjs";
import { broker, folder, millrace, until } from "./support/program.mjs";

test("a delete and a queue's new delay outlast a kill, and a second broker is kept out", async (t) => {
  const first = await broker(t);
  const { cwd } = first;
  let sqs = new Sqs(first.broker);
  await sqs.create("q");
  await sqs.send("q", ["deleted"]);
  await sqs.take("q");
  await sqs.send("q", ["kept"]);
  await sqs.call("SetQueueAttributes", { QueueUrl: "q", Attributes: { DelaySeconds: "7" } });
  const second = await millrace(["broker", "--listen", "0", "--console", "off"], { cwd });
  assert.notEqual(second.status, 0);
  assert.match(second.stderr, /millrace-data/);
  await first.stop("SIGKILL");

  sqs = new Sqs((await broker(t, { cwd })).broker);
  const { Attributes } = await sqs.call("GetQueueAttributes", { QueueUrl: "q", AttributeNames: ["DelaySeconds"] });
  assert.deepEqual(Attributes, { DelaySeconds: "7" });
  assert.deepEqual((await sqs.take("q")).map(({ Body }) => Body), ["kept"]);
});

/** Sends, receives and deletes, and keeps account of what the broker has confirmed. */
class Ledger {
  #next = 0;
  /** Confirmed as sent, and nobody has tried to delete them. */
  owed = new Set();
  #tried = new Set();
  deleted = new Set();
  #deletedBeforeKill = new Set();
  revived = [];

  killed() {
    this.#deletedBeforeKill = new Set(this.deleted);
  }

  async send(sqs) {
    const ids = Array.from({ length: 10 }, () => this.#next++);
    await sqs.send("q", ids.map((id) => ({ id, padding: "x".repeat(id % 2000) })));
    for (const id of ids) if (!this.#tried.has(id)) this.owed.add(id);
  }

  async consume(sqs, MaxNumberOfMessages) {
    const { Messages } = await sqs.call("ReceiveMessage", { QueueUrl: "q", MaxNumberOfMessages });
    if (!Messages) return;
    const ids = Messages.map(({ Body }) => JSON.parse(Body).id);
    for (const id of ids) {
      if (this.#deletedBeforeKill.has(id)) this.revived.push(id);
      this.owed.delete(id);
      this.#tried.add(id);
    }
    const Entries = Messages.map(({ ReceiptHandle }, index) => ({ Id: `${index}`, ReceiptHandle }));
    const { Successful } = await sqs.call("DeleteMessageBatch", { QueueUrl: "q", Entries });
    for (const { Id } of Successful) this.deleted.add(ids[Id]);
  }
}

test("kills under load lose no confirmed send and undo no confirmed delete", async (t) => {
  const kills = Number(process.env.KILLS ?? 5);
  const cwd = folder(t);
  const ledger = new Ledger();
  for (let round = 0; round < kills; ++round) {
    const service = await broker(t, { cwd });
    const sqs = new Sqs(service.broker);
    await sqs.create("q", { VisibilityTimeout: "1" });
    const goal = ledger.deleted.size + 100 + ((round * 37) % 200);
    const work = async () => {
      while (ledger.deleted.size < goal) {
        await ledger.send(sqs);
        await ledger.consume(sqs, 7);
      }
      // Straight after a confirmation, while the other callers are in mid-call.
      service.child.kill("SIGKILL");
    };
    const failures = (await Promise.allSettled(Array.from({ length: 16 }, work))).map(({ reason }) => reason);
    assert.ok(ledger.deleted.size >= goal, `${failures}\n${service.stderr}`);
    assert.equal(await service.ended, "SIGKILL");
    ledger.killed();
  }

  const sqs = new Sqs((await broker(t, { cwd })).broker);
  assert.ok(ledger.owed.size > 0);
  await until("the queue to empty", async () => {
    await Promise.all(Array.from({ length: 16 }, () => ledger.consume(sqs, 10)));
    return (await sqs.depth("q")) === 0;
  });
  assert.deepEqual({ lost: [...ledger.owed], revived: ledger.revived }, { lost: [], revived: [] });
  t.diagnostic(`${kills} kills, ${ledger.deleted.size} messages`);
});
