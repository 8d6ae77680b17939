import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { gzipSync } from "node:zlib";
import { millrace, run, until } from "./support/program.mjs";
import { lines, numbered, numbersIn, queues } from "./support/queue.mjs";

const bodiesOf = (messages) => messages.map(({ Body }) => Body);

describe("millrace queue", { concurrency: 3 }, () => {
  test("lists, counts, receives and purges", async (t) => {
    const { sqs, queue, attempt, deadLetters } = await queues(t);
    await deadLetters("orders", "dead", ["poison"]);
    await sqs.send("orders", ["a", "b", "c\u009b2J\nd"]);

    const [held] = lines((await queue(["receive", "orders", "--json"])).stdout);
    assert.deepEqual([held.body, held.receiveCount, typeof held.receiptHandle], ["a", 1, "string"]);
    assert.equal(
      (await queue(["list"])).stdout,
      "QUEUE   VISIBLE  IN FLIGHT  DELAYED  DEAD LETTERS GO TO\n" +
        "dead          1          0        0\n" +
        "orders        2          1        0  dead\n",
    );
    const [stats] = lines((await queue(["stats", "orders", "--json"])).stdout);
    assert.deepEqual([stats.visible, stats.inFlight, stats.deadLetters], [2, 1, 1]);
    assert.match((await queue(["receive", "orders", "--delete", "--max", "2"])).stdout, /\n {2}c\\x9b2J\\nd\n$/);
    assert.equal(await sqs.depth("orders"), 1);

    assert.match((await attempt(["purge", "orders"])).stderr, /pass --yes/);
    assert.equal((await attempt(["purge", "orders"], { input: "n\n" })).status, 1);
    assert.equal(await sqs.depth("orders"), 1);
    assert.match((await queue(["purge", "orders"], { input: "Y\n" })).stderr, /Delete 1 message in orders at http/);
    assert.equal(await sqs.depth("orders"), 0);
    assert.match((await attempt(["stats", "order"])).stderr, /no queue order .* Did you mean orders\?/);
  });

  test("peeks without changing anything", async (t) => {
    const { sqs, queue, contents } = await queues(t);
    await sqs.create("q");
    await sqs.send("q", numbered(1500), ({ n }) => (n === 0 ? { DelaySeconds: 600 } : {}));
    const before = await contents("q");

    const first = await queue(["peek", "q", "--json"]);
    assert.deepEqual(
      numbersIn(lines(first.stdout)),
      numbered(10).map(({ n }) => n),
    );
    assert.equal(lines(first.stdout)[0].state, "delayed");
    assert.equal(first.stderr, "");
    const chosen = await queue(["peek", "q", "--json", "--search", '"N":14', "--where", "body.n % 100 === 99"]);
    assert.deepEqual(numbersIn(lines(chosen.stdout)), [1499]);
    assert.deepEqual(await contents("q"), before);
  });

  test("sends each encoding, told by a file's name or its start", async (t) => {
    const { sqs, cwd, queue } = await queues(t);
    const files = {
      "a.csv": "\ufeffid;name\r\n1;Zoë\r\n",
      "b.json": '[\n{"id": 2},{"id":12345678901234567890}]',
      "c.json": '{\n "id": 3\n}',
      "d.gz": gzipSync('{"id":4}\n{"id":5}'),
      "e.txt": "one\ntwo\n",
    };
    for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), content);
    await queue(["load", "q", "--create", ...Object.keys(files)]);
    await queue(["send", "q", "--encoding", "xml"], { input: "<o><id>6</id></o>" });
    await queue(["send", "q", "[7,8]", "--attribute", "kind=a=b"]);
    const messages = await sqs.take("q");
    assert.deepEqual(bodiesOf(messages), [
      ...['{"id":"1","name":"Zoë"}', '{"id": 2}', '{"id":12345678901234567890}', '{\n "id": 3\n}'],
      ...['{"id":4}', '{"id":5}', "one", "two", '{"id":"6"}', "[7,8]"],
    ]);
    assert.equal(messages.at(-1).MessageAttributes.kind.StringValue, "a=b");
  });

  test("sends equal bodies to a FIFO queue, in groups that a template names", async (t) => {
    const { queue, attempt, contents } = await queues(t);
    const input = '{"c":"x"}\n{"c":"x"}\n{"c":"y"}\n';
    assert.match((await attempt(["send", "q.fifo", "--create"], { input })).stderr, /record 1 .*--group-id/);
    await queue(["send", "q.fifo", "--group-id", "g-{{ body.c }}"], { input });
    const groups = (await contents("q.fifo")).map(({ Attributes }) => Attributes.MessageGroupId);
    assert.deepEqual(groups.sort(), ["g-x", "g-x", "g-y"]);
  });

  test("names what is wrong with the input, and sends none of it", async (t) => {
    const { sqs, cwd, attempt } = await queues(t);
    await sqs.create("q");
    writeFileSync(join(cwd, "a.txt"), "a\n");
    for (const [args, input, message] of [
      [["send", "q", "a.txt"], "", /--from FILE/],
      [["load", "q", "a.txt", "missing.txt"], "", /could not read missing.txt/],
      [["send", "q"], '{"a":1}\n{"a":\n', /standard input, read as json_lines: .*line 2/],
      [["send", "q"], "fine\nbell\u0007\n", /record 2 of standard input/],
      [["load", "q"], '{"body":"b","attributes":{"a":{"value":"b"}}}', /lacks its `type`/],
      [["send", "q"], '```json\n{"a":1}\n```\n', /Markdown/],
      [["redrive", "q", "--where", "body.("], "", /--where/],
      [["redrive", "q", "--set", "attributes.a=1"], "", /only the body/],
      [["dump", "q", "all.jsonl.gz"], "", /not compressed/],
      [["redrive", "q", "--where", ""], "", /--where is empty/],
    ]) {
      const { status, stderr } = await attempt(args, { input });
      assert.notEqual(status, 0);
      assert.match(stderr, message);
    }
    assert.equal(await sqs.depth("q"), 0);
  });

  test("finds a queue by its folder, its URL, a variable or a file's key", async (t) => {
    const { service, sqs, cwd } = await queues(t);
    await sqs.create("real");
    const file = `connections: {there: {endpoint: "${service.broker}"}}\nqueues: {key: {name: real, connection: there}}\n`;
    writeFileSync(join(cwd, "file.yaml"), file);
    const queue = async (args, env) => {
      const { status, stdout, stderr } = await millrace(["queue", ...args], { cwd, env });
      assert.equal(status, 0, stderr);
      return stdout;
    };
    await queue(["send", "real", "folder", "--data", "millrace-data"]);
    await queue(["send", sqs.url("real"), "url"], { AWS_ACCESS_KEY_ID: "", AWS_SECRET_ACCESS_KEY: "" });
    await queue(["send", "real", "variable"], { AWS_ENDPOINT_URL_SQS: service.broker });
    await queue(["send", "key", "key", "--file", "file.yaml"]);

    await service.stop("SIGKILL");
    const stored = lines(await queue(["dump", "real", "--data", "millrace-data"]));
    assert.deepEqual(
      stored.map(({ body }) => body),
      ["folder", "url", "variable", "key"],
    );
    assert.match((await millrace(["queue", "list", "--data", "."], { cwd })).stderr, /not a broker's data folder/);
  });

  test("shows why a dead letter died, also once the process has stopped", async (t) => {
    const service = await run(
      t,
      `queues: {q: {visibility_timeout: 1s, dead_letter: {queue: dead, after: 1}}, dead: {}}
pipelines: {work: {trigger: {sqs: q}, steps: [{id: check, fail: out of stock}]}}`,
    );
    const queue = (...args) => millrace(["queue", ...args, "--data", "millrace-data"], { cwd: service.cwd });
    await queue("send", "q", "{}");
    const peek = async () => (await queue("peek", "dead", "--where", "meta.failure.pipeline === 'work'")).stdout;
    assert.match(await until("a dead letter", peek), /from q\n {2}failed at .* pipeline work, step .*check.*out of stock/);
    await service.stop();
    assert.match(await peek(), /out of stock/);
  });

  test("completes commands, options and choices in bash", async () => {
    const { stdout: script } = await millrace(["completion", "bash"]);
    const complete = (line) => {
      const words = `COMP_WORDS=(${line}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1))`;
      return execFileSync("bash", ["-c", `${script}\n${words}; _millrace; echo "\${COMPREPLY[*]}"`], {
        encoding: "utf8",
      });
    };
    assert.equal(complete("millrace qu"), "queue\n");
    assert.equal(complete("millrace queue re"), "receive redrive\n");
    assert.equal(complete("millrace queue redrive list --dr"), "--dry-run\n");
    assert.equal(complete("millrace queue send q --encoding json_"), "json_object json_array json_lines\n");
  });
});
