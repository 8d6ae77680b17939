// `millrace broker` as a user meets it: flags, keys, TLS, signals and real sockets.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { Sqs } from "./support/network.mjs";
import { broker, folder, millrace, run } from "./support/program.mjs";

/** Sends a call's headers, and leaves its body to the caller. */
function begin(endpoint, action, headers) {
  const call = request(endpoint, {
    method: "POST",
    agent: false,
    headers: { "Content-Type": "application/x-amz-json-1.0", "X-Amz-Target": `AmazonSQS.${action}`, ...headers },
  });
  call.flushHeaders();
  return call;
}

async function replyTo(call) {
  const [response] = await once(call, "response");
  return { status: response.statusCode, ...JSON.parse(await text(response)) };
}

/** Gives a long poll once the broker has begun to read it. */
async function openPoll(endpoint) {
  const call = begin(endpoint, "ReceiveMessage", { Expect: "100-continue" });
  const reply = replyTo(call);
  await once(call, "continue");
  call.end(JSON.stringify({ QueueUrl: "q", WaitTimeSeconds: 20 }));
  return { reply };
}

test("unsafe or broken options start nothing, and quote no secret", async (t) => {
  const cwd = folder(t, { "keys.txt": "id:fine\nhunter2\n", "file.yaml": "queues: {q: {}}\npipelines: {}\n" });
  const cases = [
    [["broker", "--listen", "0.0.0.0:0"], /no access keys.*--access-keys.*--no-auth/],
    [["run", "file.yaml", "--broker", "0.0.0.0:0"], /no access keys/],
    [["broker", "--listen", "0", "--access-keys", "keys.txt"], /line 2 of keys.txt is not an access key.*ID:SECRET/],
    [["broker", "--listen", "0"], /MILLRACE_ACCESS_KEYS holds no access keys/, { MILLRACE_ACCESS_KEYS: "" }],
    [["broker", "--listen", "0", "--no-auth"], /both access keys and --no-auth/, { MILLRACE_ACCESS_KEYS: "a:hunter2" }],
    [["broker", "--listen", "0", "--tls-cert", "keys.txt"], /both --tls-cert and --tls-key/],
  ];
  for (const [args, complaint, env] of cases) {
    const { status, stderr } = await millrace([...args, "--console", "off"], { cwd, env });
    assert.equal(status, 2, stderr);
    assert.match(stderr, complaint);
    assert.doesNotMatch(stderr, /hunter2/);
  }
  assert.deepEqual(readdirSync(cwd).sort(), ["file.yaml", "keys.txt"]);
});

test("over TLS it serves those who sign with a key from its file, and nobody else", async (t) => {
  const cwd = folder(t, { "keys.txt": "\uFEFF# The lister's\r\nother:one\r\n\r\n lister : se/cr+et \r\n" });
  const certify = "req -x509 -newkey ed25519 -nodes -keyout key.pem -out cert.pem -subj /CN=broker";
  execFileSync("openssl", [...certify.split(" "), "-addext", "subjectAltName=IP:127.0.0.1"], { cwd, stdio: "pipe" });
  const args = ["--memory", "--access-keys", "keys.txt", "--tls-cert", "cert.pem", "--tls-key", "key.pem"];
  const { broker: url } = await broker(t, { cwd, args });
  assert.match(url, /^https:/);

  const lister = (secret) => `{endpoint: "${url}", region: eu-west-1, access_key_id: lister, secret_access_key: ${secret}}`;
  const pipeline = (connection) =>
    `{trigger: {schedule: {every: 1h}}, steps: [{sqs_list: {connection: ${connection}}}, print]}`;
  const client = await run(
    t,
    `connections: {good: ${lister("se/cr+et")}, bad: ${lister("wrong")}}
pipelines: {good: ${pipeline("good")}, bad: ${pipeline("bad")}}`,
    { env: { AWS_CA_BUNDLE: join(cwd, "cert.pem") } },
  );
  await client.logged(/bad.*Auth Error/);
  assert.deepEqual(await client.prints(1), [{ count: 0, queueUrls: [] }]);
});

test("--memory writes nothing, and --strict adds AWS's waits", async (t) => {
  const { broker: url, cwd } = await broker(t, { args: ["--memory", "--strict"] });
  const sqs = new Sqs(url);
  await sqs.create("q");
  await sqs.call("DeleteQueue", { QueueUrl: "q" });
  await assert.rejects(sqs.create("q"), /QueueDeletedRecently/);
  assert.deepEqual(readdirSync(cwd), []);
});

test("an oversized request is refused, in SQS's words, before its body is sent", async (t) => {
  const { broker: url } = await broker(t, { args: ["--memory"] });
  const call = begin(url, "SendMessage", { "Content-Length": 9 << 20 });
  assert.deepEqual(await replyTo(call), {
    status: 413,
    __type: "com.amazon.coral.service#InvalidParameterValueException",
    message: "The request's body is over 8388608 bytes.",
  });
  call.destroy();
});

test("waiting polls get a message each, and SIGTERM answers the rest", async (t) => {
  const service = await broker(t);
  const sqs = new Sqs(service.broker);
  await sqs.create("q");
  const open = (length) => Promise.all(Array.from({ length }, () => openPoll(service.broker)));
  const polls = await open(300);
  const bodies = polls.map((_, index) => `${index}`);
  await sqs.send("q", bodies);
  const replies = await Promise.all(polls.map(({ reply }) => reply));
  assert.deepEqual(replies.map(({ Messages }) => Messages[0].Body).sort(), bodies.sort());

  const [unserved] = await open(1);
  assert.equal(await service.stop(), 0);
  assert.deepEqual(await unserved.reply, { status: 200 });
});
