// The server behind the console: its lock, the file and its secrets, deploys, and the queue browser.
import assert from "node:assert/strict";
import { appendFileSync, chmodSync, lstatSync, readFileSync, renameSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { connectionTo, Console, embedded } from "./support/console.mjs";
import { post, serve, Sqs } from "./support/network.mjs";
import { broker, folder, millrace, run, until } from "./support/program.mjs";

const intake = `# Takes orders.
queues: {orders: {}}
pipelines:
  intake:
    trigger:
      http: {path: /orders, token: 'open, sesame 4711'}
    steps:
      - sqs_send: orders
`;
const sesame = { Authorization: "Bearer open, sesame 4711" };

async function open(t, yaml, options) {
  const service = await run(t, yaml, options);
  return [new Console(service, options?.env?.MILLRACE_CONSOLE_TOKEN), service];
}

function assertRefused({ status, json }, expected, cause) {
  assert.equal(status, expected, JSON.stringify(json));
  assert.match(`${json.error.message} ${json.error.solution}`, cause);
}

describe("the console's server", { concurrency: 2 }, () => {
  test("the API wants the token and its own origin; the page, metrics and health want nothing", async (t) => {
    const [api, service] = await open(t, intake);
    assert.match(service.stderr, /console listening on http:\S+\/#token=[0-9a-f]{32}\n.*ready: /);
    for (const call of ["GET /api/pipelines", "POST /api/deploy", "GET /api/unknown"]) {
      assert.equal((await api.send(call)).status, 401);
    }
    assert.equal((await api.send(`GET /api/pipelines?token=${api.token}`)).status, 401);
    const status = async (headers) => (await api.attempt("GET /api/pipelines", undefined, headers)).status;
    assert.equal(await status({ Authorization: `Bearer ${api.token.slice(1)}` }), 401);
    assert.equal(await status({ Origin: api.url }), 200);
    assert.equal(await status({ Host: "localhost:8000", Origin: "http://localhost:8000" }), 200);
    for (const Origin of ["https://example.com", "null", "http://127.0.0.1:1"]) assert.equal(await status({ Origin }), 403);
    for (const Host of ["example.com", "127.0.0.1.example.com"]) assert.equal(await status({ Host }), 403);
    assert.equal(await status({ "Sec-Fetch-Site": "cross-site" }), 403);
    for (const path of ["/metrics", "/healthz", "/readyz"]) assert.equal((await api.send(`GET ${path}`)).status, 200);

    const [page, again] = [await api.send("GET /"), await api.send("GET /")];
    const policy = page.headers["content-security-policy"];
    assert.match(policy, /^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
    assert.doesNotMatch(policy, /unsafe/);
    assert.ok(page.text.includes(policy.match(/nonce-(\w+)/)[1]));
    assert.notEqual(again.headers["content-security-policy"], policy);
    const script = await api.send(`GET ${page.text.match(/src="(\/assets\/[^"]+\.js)"/)[1]}`);
    assert.match(script.headers["content-type"], /javascript/);
    assert.match(script.headers["cache-control"], /immutable/);
    assert.equal((await api.send("GET /assets/../millrace.yaml")).status, 404);

    assertRefused(await api.attempt("POST /api/check", "{text"), 400, /JSON/);
    assertRefused(await api.attempt("POST /api/check", { text: 5 }), 400, /`text` must be a string/);
    assertRefused(await api.attempt("POST /api/pipelines/pause", { name: "nil", paused: true }), 404, /nil/);
    assert.equal(await service.stop(), 0);
  });

  test("a read-only console with a fixed token shows all and changes nothing", async (t) => {
    const env = { MILLRACE_CONSOLE_TOKEN: "a-token-of-our-own-choice\n" };
    const service = await run(t, intake, { env, args: ["--read-only", "--console-host", "Ops.Example.com"] });
    const api = new Console(service, "a-token-of-our-own-choice");
    assert.doesNotMatch(service.stderr, /our-own/);
    const proxied = { Host: "ops.example.com", Origin: "https://ops.example.com" };
    assert.equal((await api.attempt("GET /api/session", undefined, proxied)).json.readOnly, true);
    const { text } = await api.call("GET /api/file");
    assert.deepEqual(await api.call("POST /api/check", { text }), { problems: [] });
    assert.equal((await api.call("POST /api/queues/peek", { queue: embedded("orders"), limit: 5 })).scanned, 0);
    const changes = "check draft deploy rollback try pipelines/pause connections/test plan apply";
    for (const path of [...changes.split(" "), ...["create", "send", "redrive", "purge"].map((verb) => `queues/${verb}`)]) {
      assertRefused(await api.attempt(`POST /api/${path}`, { text: "queues: {}" }), 403, /read-only/);
    }

    const args = ["broker", "--memory", "--listen", "0", "--console", "0", "--console-host", "ops.example.com"];
    const weak = await millrace(args, { env: { MILLRACE_CONSOLE_TOKEN: "short" } });
    assert.equal(weak.status, 2);
    assert.match(weak.stderr, /MILLRACE_CONSOLE_TOKEN needs 16 characters/);
  });

  test("from an empty file: check, try, deploy, pause and roll back", async (t) => {
    const [api, service] = await open(t, "");
    assert.ok((await api.call("GET /api/specs")).steps.some(({ name }) => name === "sqs_send"));
    assert.deepEqual((await api.call("GET /api/queues")).queues, []);
    const wrong = intake.replace("sqs_send", "sqs_sned");
    const { problems } = await api.call("POST /api/check", { text: wrong });
    assert.deepEqual(problems.map(({ line, column, severity }) => [line, column, severity]), [[8, 9, "error"]]);
    assertRefused(await api.deploy(() => wrong), 400, /line 8 of the draft: .*sqs_send/);
    const trial = await api.call("POST /api/try", { text: intake, pipeline: "intake", body: '{"id":1}' });
    assert.deepEqual(trial.steps.map(({ performed }) => performed), [false]);
    assert.equal(readFileSync(service.file, "utf8"), "");

    const { json: deployed } = await api.deploy(() => intake);
    assert.deepEqual([deployed.stopped, deployed.started, deployed.file.previous], [[], ["intake"], ""]);
    const orders = `${(await api.call("GET /api/session")).httpUrl}/orders`;
    assert.equal((await post(orders, { id: 1 }, sesame)).status, 200);
    const [status] = (await api.call("GET /api/pipelines")).pipelines;
    assert.deepEqual([status.trigger, status.state, status.succeeded, status.steps[0].succeeded], ["POST /orders", "polling", 1, 1]);
    for (const [paused, answer] of [[true, 503], [false, 200]]) {
      await api.call("POST /api/pipelines/pause", { name: "intake", paused });
      assert.equal((await post(orders, { id: 2 }, sesame)).status, answer);
    }

    assert.deepEqual((await api.call("GET /api/history")).samples[0].pipelines, []);
    assertRefused(await api.attempt("POST /api/rollback", { base: "stale" }), 409, /changed on disk/);
    const undone = await api.call("POST /api/rollback", { base: deployed.file.version });
    assert.deepEqual([undone.stopped, undone.file.previous], [["intake"], undefined]);
    assert.equal(readFileSync(service.file, "utf8"), "");
    assert.equal(await service.stop(), 0);
  });

  test("a secret never leaves, and a draft that stands for one outlasts a restart", async (t) => {
    const windows = `\uFEFF${intake.replaceAll("\n", "\r\n")}`;
    const env = { API_KEY: "a key from the environment" };
    const [first, service] = await open(t, windows, { env });
    const file = await first.call("GET /api/file");
    assert.match(file.text, /token: hidden-secret-\w+\}/);
    const text = file.text.replace("\uFEFF", "").replaceAll("\r", "").replace("/orders", "/sales");
    await first.call("POST /api/draft", { draft: { text, base: file.version } });
    assert.equal((await post(`${service.http}/orders`, {}, sesame)).status, 200);
    const nosy = await first.attempt("POST /api/check", { text: 'queues: {a: {connection: "${API_KEY}"}}' });
    assert.match(nosy.text, /API_KEY/);
    const calling = text.replace("sqs_send: orders", `http: {url: "${service.http}", headers: {X-Key: "\${API_KEY}"}}`);
    const trial = await first.attempt("POST /api/try", { text: calling, pipeline: "intake", body: "{}" });
    assert.equal(JSON.parse(trial.json.steps[0].settings).headers["X-Key"], "${API_KEY}");
    assert.doesNotMatch(nosy.text + trial.text + JSON.stringify(file), /sesame|from the environment/);
    await service.stop();

    const [api, second] = await open(t, windows, { cwd: service.cwd });
    renameSync(second.file, join(second.cwd, "real.yaml"));
    symlinkSync("real.yaml", second.file);
    chmodSync(second.file, 0o640);
    const { draft } = await api.call("GET /api/file");
    assert.deepEqual(draft, { text, base: file.version });
    const deployed = await api.call("POST /api/deploy", draft);
    assert.doesNotMatch(JSON.stringify(deployed), /sesame/);
    assert.equal(deployed.file.draft, undefined);
    assert.equal(readFileSync(second.file, "utf8"), windows.replace("/orders", "/sales"));
    assert.ok(lstatSync(second.file).isSymbolicLink());
    assert.equal(statSync(second.file).mode & 0o777, 0o640);
    assert.equal((await post(`${second.http}/sales`, {}, sesame)).status, 200);
  });

  test("a deploy that is stale, or cannot start, leaves the old file on disk and running", async (t) => {
    const taken = new URL(await serve(t, (request, response) => response.end())).host;
    const worker = "queues: {orders: {}}\npipelines: {worker: {trigger: {sqs: orders}, steps: [print]}}\n";
    const [api, service] = await open(t, worker, { args: ["--http", taken] });
    assertRefused(await api.deploy(() => intake), 400, /cannot listen/);
    assert.equal(readFileSync(service.file, "utf8"), worker);
    const { version } = await api.call("GET /api/file");
    appendFileSync(service.file, "# Somebody else was here.\n");
    assertRefused(await api.attempt("POST /api/deploy", { text: "", base: version }), 409, /changed on disk/);
    assert.match(readFileSync(service.file, "utf8"), /Somebody else/);
    await new Sqs(service.broker).send("orders", [{ id: 1 }]);
    assert.deepEqual(await service.prints(1), [{ id: 1 }]);
  });

  test("a dead letter is shown with why it died, also after a restart, and can be redriven", async (t) => {
    const failing = `
queues: {orders: {visibility_timeout: 0s, dead_letter: {queue: dead, after: 1}}, dead: {}}
pipelines: {worker: {trigger: {sqs: orders}, steps: [{id: judge, fail: no such product}]}}`;
    const [first, service] = await open(t, failing);
    const send = (body) => first.call("POST /api/queues/send", { queue: embedded("orders"), body, attributes: { a: "1" } });
    const sent = [await send('{"fruit":"Apple"}'), await send('{"fruit":"pear"}'), await send('{"fruit":"plum"}')];
    await until("three dead letters", async () => (await first.call("GET /api/queues")).queues[0].visible === 3);
    assert.equal(await service.stop(), 0);
    assert.doesNotMatch(readFileSync(join(service.cwd, "millrace-data/failures.jsonl"), "utf8"), /fruit/);

    const [api, mended] = await open(t, failing.replace(/steps: .*\]/, "steps: [print]"), { cwd: service.cwd });
    assert.equal((await api.call("GET /api/failures")).failures.length, 3);
    const queue = embedded("dead");
    const { messages } = await api.call("POST /api/queues/peek", { queue, search: "aPPLE", limit: 10 });
    assert.deepEqual(
      messages.map(({ id, source, attributes, failure }) => [id, source, attributes.a.value, failure.step, failure.message]),
      [[sent[0].messageId, "orders", "1", "judge", "no such product"]],
    );
    assert.equal((await api.call("POST /api/queues/redrive", { queue, messages })).moved, 1);
    assert.equal((await api.call("POST /api/queues/redrive", { queue, search: "plum" })).moved, 1);
    assert.deepEqual(await mended.prints(2), [{ fruit: "Apple" }, { fruit: "plum" }]);
    assert.equal(await new Sqs(mended.broker).depth("dead"), 1);
  });

  test("under `millrace broker` there is the queue browser alone", async (t) => {
    const service = await broker(t, { args: ["--memory"] });
    const [api, sqs, queue] = [new Console(service), new Sqs(service.broker), embedded("big")];
    assert.equal((await api.call("GET /api/session")).mode, "broker");
    assert.equal((await api.attempt("GET /api/file")).status, 404);
    await api.call("POST /api/queues/create", { name: "big", attributes: { VisibilityTimeout: "7" } });
    assert.equal((await api.call("POST /api/queues/attributes", { queue })).attributes.VisibilityTimeout, "7");
    const bodies = Array.from({ length: 25 }, (_, index) => `<b>${index}</b>`);
    await sqs.send("big", bodies);

    const seen = [];
    for (let from = 0; from !== undefined; ) {
      const page = await api.call("POST /api/queues/peek", { queue, from, limit: 10 });
      seen.push(...page.messages.map(({ body, receiveCount }) => [body, receiveCount]));
      from = page.next;
    }
    assert.deepEqual(seen, bodies.map((body) => [body, 0]));
    assertRefused(await api.attempt("POST /api/queues/peek", { queue, limit: 101 }), 400, /1 to 100/);
    assertRefused(await api.attempt("POST /api/queues/redrive", { queue }), 400, /which queue it came from/);
    assertRefused(await api.attempt("POST /api/queues/send", { queue, body: "\0" }), 400, /character/i);
    assert.equal((await api.attempt("POST /api/queues/purge", { queue: embedded("nil") })).status, 404);
    await api.call("POST /api/queues/purge", { queue });
    assert.equal(await sqs.depth("big"), 0);
    assert.equal(await service.stop(), 0);
  });

  test("on a connection: test it, plan, apply, and browse its queues", async (t) => {
    const remote = await broker(t, { args: ["--memory"] });
    const text = `${connectionTo(remote)}queues: {orders: {}, other: {}}\n`;
    const [api] = await open(t, text, { cwd: folder(t) });
    const rows = async () => (await api.call("GET /api/queues")).queues;
    assert.match((await api.call("POST /api/connections/test", { text, name: "default" })).summary, /127.0.0.1/);
    await until("a missing queue", async () => (await rows())[0].error.type === "Queue Not Found");
    const actions = async (call) => (await api.call(call, { text })).changes.map(({ action }) => action);
    assert.deepEqual(await actions("POST /api/apply"), ["create", "create"]);
    assert.deepEqual(await actions("POST /api/plan"), []);

    const queue = { connection: "default", name: "orders" };
    await api.call("POST /api/queues/send", { queue, body: "one" });
    await until("its depth", async () => (await rows())[0].visible === 1);
    const { messages } = await api.call("POST /api/queues/peek", { queue, limit: 1 });
    assert.equal((await api.call("POST /api/queues/redrive", { queue, messages, destination: "other" })).moved, 1);
    assert.deepEqual((await new Sqs(remote.broker).take("other")).map(({ Body }) => Body), ["one"]);

    await remote.stop();
    assertRefused(await api.attempt("POST /api/connections/test", { text, name: "default" }), 502, /refused/);
  });
});
