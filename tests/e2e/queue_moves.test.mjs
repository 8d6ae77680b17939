import assert from "node:assert/strict";
import { appendFileSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { until } from "./support/program.mjs";
import { ascending, lines, numbered, numbersIn, queues } from "./support/queue.mjs";

const upTo = (count) => numbered(count).map(({ n }) => n);
const inGroups = (groups) => (body, index) => ({
  MessageGroupId: `g${index % groups}`,
  MessageDeduplicationId: `${index}`,
});

for (const plain of [false, true]) {
  describe(plain ? "on plain SQS" : "on the embedded broker", { concurrency: 3 }, () => {
    test("dump and load keep bodies, attributes, groups and order", async (t) => {
      const { sqs, cwd, queue, attempt, contents } = await queues(t, { plain });
      await sqs.create("q.fifo", { FifoQueue: "true" });
      const bodies = ["same", "same", "same", ' "quoted"\r\n\t😀\u2028\\ ', '{ "big": 12345678901234567890.10 }'];
      await sqs.send("q.fifo", [...bodies, ...numbered(40)], (body, index) => ({
        ...inGroups(2)(body, index),
        MessageAttributes: {
          bytes: { DataType: "Binary.png", BinaryValue: "AP8=" },
          price: { DataType: "Number", StringValue: "1.5" },
        },
        MessageSystemAttributes: {
          AWSTraceHeader: { DataType: "String", StringValue: "Root=1-5759e988-bd862e3fe1be46a994272793" },
        },
      }));
      const essence = async () =>
        (await contents("q.fifo"))
          .map(({ Body, MessageAttributes, Attributes: all }) => [
            all.MessageGroupId,
            Body,
            MessageAttributes,
            all.AWSTraceHeader,
          ])
          .sort(([left], [right]) => left.localeCompare(right));
      const before = await essence();

      await queue(["dump", "q.fifo", "dump.jsonl", "--delete"]);
      assert.equal(await sqs.depth("q.fifo"), 0);
      assert.equal(statSync(join(cwd, "dump.jsonl")).mode & 0o777, 0o600);
      assert.match((await attempt(["dump", "q.fifo", "dump.jsonl"])).stderr, /exists.*--append/);
      await queue(["load", "q.fifo", "dump.jsonl"]);
      assert.deepEqual(await essence(), before);
    });

    test("redrive moves the chosen messages, repaired, and leaves the rest", async (t) => {
      const { sqs, queue, attempt, contents, deadLetters } = await queues(t, { plain });
      await deadLetters("a", "dead", [...numbered(30), { n: 30, broken: true }]);
      await deadLetters("b", "dead", [{ n: 40 }]);
      const choice = [
        "redrive",
        "dead",
        "--where",
        "body.n % 10 === 0",
        "--set",
        "from=body.broken ? body.x.y : meta.source",
      ];

      const rehearsal = await attempt([...choice, "--dry-run", "--json"]);
      assert.deepEqual(ascending(numbersIn(lines(rehearsal.stdout))), [0, 10, 20, 40]);
      assert.equal(/receive counts rise/.test(rehearsal.stderr), plain);
      assert.equal(await sqs.depth("dead"), 32);

      const { status, stderr } = await attempt(choice);
      assert.equal(status, 1);
      assert.match(stderr, /Moved 4 of 32 messages[^]*1 message failed/);
      assert.deepEqual(ascending(numbersIn(await contents("a"))), [0, 10, 20]);
      assert.equal((await contents("b"))[0].Body, '{"n":40,"from":"b"}');

      await queue(["redrive", "dead", "--to", "b"]);
      assert.deepEqual([await sqs.depth("dead"), await sqs.depth("b")], [0, 29]);
    });

    test("redrive keeps a FIFO group's order, and repairs in place only once", async (t) => {
      const { sqs, queue, contents, deadLetters } = await queues(t, { plain });
      await deadLetters("q.fifo", "dead.fifo", numbered(25), inGroups(1));
      await queue(["redrive", "dead.fifo"]);
      await sqs.call("SetQueueAttributes", { QueueUrl: sqs.url("q.fifo"), Attributes: { RedrivePolicy: "" } });
      await queue(["redrive", "q.fifo", "--to", "q.fifo", "--set", "n=body.n+1"]);
      assert.deepEqual(numbersIn(await contents("q.fifo")), upTo(26).slice(1));
    });

    test("an interrupted redrive loses nothing", async (t) => {
      const { sqs, begin, contents } = await queues(t, { plain });
      await Promise.all([sqs.create("from"), sqs.create("to")]);
      await sqs.send("from", numbered(600));
      const all = async () => ascending(numbersIn([...(await contents("from")), ...(await contents("to"))]));
      const interrupt = async (signal) => {
        const moved = await sqs.depth("to");
        const command = begin(["redrive", "from", "--to", "to", "--set", "m=1", "--rate", "20"]);
        await until("some to move", async () => (await sqs.depth("to")) > moved);
        return command.stop(signal);
      };

      assert.equal(await interrupt("SIGINT"), 1);
      assert.deepEqual(await all(), upTo(600));
      assert.ok(
        (await contents("from")).every(({ State }) => State === 0),
        "all that is left is visible",
      );
      await interrupt("SIGKILL");
      assert.deepEqual([...new Set(await all())], upTo(600));
    });
  });
}

describe("when a move goes wrong", { concurrency: 3 }, () => {
  test("redrive deletes nothing that it could not send", async (t) => {
    const refuse = (action) => action === "SendMessageBatch" && "AccessDenied";
    const { sqs, attempt, deadLetters } = await queues(t, { plain: true, refuse });
    await deadLetters("q", "dead", numbered(15));
    assert.match((await attempt(["redrive", "dead"])).stderr, /Access Denied/);
    assert.equal((await sqs.take("dead")).length, 15);
  });

  test("a copy of a FIFO queue on plain SQS says that it is not whole", async (t) => {
    const { sqs, attempt } = await queues(t, { plain: true });
    await sqs.create("q.fifo", { FifoQueue: "true" });
    await sqs.send("q.fifo", numbered(25), inGroups(1));
    const { status, stderr } = await attempt(["dump", "q.fifo"]);
    assert.equal(status, 1);
    assert.match(stderr, /receive counts rise[^]*15 messages could not be reached/);
    assert.equal((await sqs.take("q.fifo")).length, 25);
  });

  test("dump deletes nothing for a pipe, and mends the line that a kill cut short", async (t) => {
    const { sqs, cwd, queue, attempt } = await queues(t);
    await sqs.create("q");
    await sqs.send("q", numbered(20));
    assert.match((await attempt(["dump", "q", "--delete"])).stderr, /--delete needs a file/);
    await queue(["dump", "q", "out", "--delete", "--max", "5"]);
    appendFileSync(join(cwd, "out"), '{"messageId":"cut sho');
    await queue(["dump", "q", "out", "--delete", "--append"]);
    assert.deepEqual(numbersIn(lines(readFileSync(join(cwd, "out"), "utf8"))), upTo(20));
  });

  test("an interrupted load says how to go on", async (t) => {
    const { sqs, cwd, queue, begin, contents } = await queues(t);
    await sqs.create("q");
    writeFileSync(join(cwd, "in.json"), JSON.stringify(numbered(600)));
    const command = begin(["load", "q", "in.json", "--rate", "20"]);
    await until("some to arrive", () => sqs.depth("q"));
    assert.equal(await command.stop("SIGINT"), 1);
    await queue(["load", "q", "in.json", ...command.stderr.match(/(--skip) (\d+)/).slice(1)]);
    assert.deepEqual(ascending(numbersIn(await contents("q"))), upTo(600));
  });
});
