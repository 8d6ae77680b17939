// What an operator sees: metrics, health, logs, traces, and the dashboard and alerts that are built on them.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, test } from "node:test";
import { connectionTo, Console } from "./support/console.mjs";
import { post, serve, Sqs } from "./support/network.mjs";
import { broker, folder, millrace, root, run, start, until } from "./support/program.mjs";

const read = (path) => readFileSync(join(root, path), "utf8");
const metricNamesIn = (text) => new Set(text.match(/\b(millrace|process)_[a-z_]+/g));

describe("operations", { concurrency: 2 }, () => {
  test("metrics count what happened, and hold all that the dashboard, the alerts and the manual name", async (t) => {
    const remote = await broker(t, { args: ["--memory"] });
    await new Sqs(remote.broker).create("far");
    const service = await run(t, `
${connectionTo(remote).replace("default", "aws")}
queues: {orders: {dead_letter: {queue: dead, after: 5}}, dead: {}, far: {connection: aws}}
pipelines:
  worker:
    trigger: {sqs: orders}
    steps: [{id: keep, filter: body.total > 0}, {sqs_send: far}]`);
    const api = new Console(service);
    const large = { total: 2, padding: "private".repeat(20_000) };
    await new Sqs(service.broker).send("orders", [{ total: 0 }, large, "private and no JSON"]);
    const runs = (metrics, outcome) => metrics[`millrace_messages_total{pipeline="worker",outcome="${outcome}"}`];
    const metrics = await until("three outcomes", async () => {
      const now = await api.metrics();
      return ["succeeded", "dropped", "failed"].every((outcome) => runs(now, outcome) === 1) && now['millrace_queue_up{connection="aws",queue="far"}'] && now;
    });

    for (const [sample, value] of Object.entries({
      'millrace_step_attempts_total{pipeline="worker",step="keep",number="1",outcome="dropped"}': 1,
      'millrace_step_duration_seconds_bucket{pipeline="worker",step="keep",number="1",le="+Inf"}': 2,
      'millrace_message_age_seconds_count{pipeline="worker"}': 3,
      'millrace_failures_total{pipeline="worker",step="",type="Decode Error"}': 1,
      'millrace_sqs_calls_total{connection="aws",action="SendMessageBatch"}': 1,
      'millrace_dead_letters{connection="embedded",queue="dead"}': 0,
      'millrace_queue_events_total{connection="embedded",queue="orders",event="sent"}': 3,
    })) {
      assert.equal(metrics[sample], value, sample);
    }
    const sum = (prefix) => Object.keys(metrics).reduce((all, name) => all + (name.startsWith(prefix) ? metrics[name] : 0), 0);
    for (const connection of ["aws", "embedded"]) {
      const [calls, billed] = ["calls", "billed_requests"].map((name) => sum(`millrace_sqs_${name}_total{connection="${connection}"`));
      assert.equal(billed, calls + 2, "140 KB are billed as three requests");
    }
    const perMillion = (sum("millrace_sqs_billed_requests_total") * 1e6) / 3;
    assert.equal(Math.round(metrics.millrace_sqs_billed_requests_per_million_messages), Math.round(perMillion));

    const { text } = await api.send("GET /metrics");
    assert.doesNotMatch(text + service.stderr, /private/);
    const served = metricNamesIn(text);
    const dashboard = JSON.stringify(JSON.parse(read("monitoring/dashboard.json")));
    for (const named of [dashboard, read("monitoring/alerts.yml"), read("docs/operations.md")].map(metricNamesIn)) {
      assert.ok(named.size > 5);
      assert.deepEqual([...named].filter((name) => !served.has(name)), []);
    }
    const families = [...text.matchAll(/^# TYPE (\w+)/gm)].map(([, name]) => name);
    assert.deepEqual(families.filter((name) => !metricNamesIn(read("docs/operations.md")).has(name)), []);
  });

  test("readiness follows real polling, and ends with SIGTERM while health does not", async (t) => {
    const remote = await broker(t, { args: ["--memory"] });
    let finish;
    const downstream = await serve(t, (request, response) => (finish = () => response.end()));
    const service = await run(t, `${connectionTo(remote)}
pipelines: {worker: {trigger: {sqs: {queue: orders, wait_time: 1s}}, steps: [{http: "${downstream}"}]}}`);
    const api = new Console(service);
    const readiness = (expected) => until(`/readyz to give ${expected}`, async () => {
      const { status, text } = await api.send("GET /readyz");
      return `${status} ${text}` === expected;
    });
    await readiness("503 not ready\nworker: failing (Queue Not Found)\n");
    const sqs = new Sqs(remote.broker);
    await sqs.create("orders");
    await sqs.send("orders", [{}]);
    await readiness("200 ready\nworker: polling\n");
    await until("a run", () => finish);
    const stopped = service.stop();
    await readiness("503 not ready: stopping\n");
    assert.equal((await api.send("GET /healthz")).status, 200);
    finish();
    assert.equal(await stopped, 0);
  });

  test("traces pass from a request through a queue to a call, and JSON logs sum the work up", async (t) => {
    const trace = {
      traceparent: "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01",
      "x-amzn-trace-id": "Root=1-5759e988-bd862e3fe1be46a994272793;Sampled=1",
    };
    let seen;
    const downstream = await serve(t, (request, response) => response.end(JSON.stringify((seen = request.headers))));
    const file = `
queues: {first: {dead_letter: {queue: dead, after: 1}}, second: {}, dead: {}}
pipelines:
  intake: {trigger: {http: /orders}, steps: [{sqs_send: first}]}
  relay: {trigger: {sqs: first}, steps: [{sqs_send: {queue: second, attributes: {other: x}}}]}
  caller: {trigger: {sqs: second}, steps: [{http: "${downstream}"}]}`;
    const service = await run(t, file, { args: ["--log-format", "json", "--summary-every", "200ms", "--console", "off"] });
    await post(`${service.http}/orders`, {}, trace);
    await until("the call", () => seen);
    assert.deepEqual({ ...seen, ...trace }, { ...seen });

    const summaries = () => [...service.stderr.matchAll(/last 200ms: (\d) succeeded, 0 dropped, 0 failed/g)];
    await until("three runs in the summaries", () => summaries().reduce((sum, [, count]) => sum + Number(count), 0) === 3);
    assert.equal(await service.stop(), 0);
    for (const line of service.stderr.trim().split("\n")) {
      assert.deepEqual(Object.keys(JSON.parse(line)), ["time", "level", "message"]);
    }
    assert.match(service.stderr, /"warning","message":"millrace.yaml:2:/);
    assert.equal(service.console, undefined);
  });

  test("a port that was asked for must be free, and the usual one gives way", async (t) => {
    const cwd = folder(t);
    const command = ["broker", "--memory", "--listen", "0"];
    const taken = new URL(await serve(t, (request, response) => response.end())).host;
    const refused = await millrace([...command, "--console", taken], { cwd });
    assert.equal(refused.status, 2);
    assert.match(refused.stderr, /--console: cannot listen on .*already in use/);

    // If this fails, something else has the port, which serves as well.
    const occupant = createServer().listen(9325, "127.0.0.1");
    await once(occupant, "listening").catch(() => {});
    t.after(() => occupant.close());
    const second = start(t, command, { cwd });
    const [, port] = await second.logged(/the console is on port (\d+), because it cannot listen on 127.0.0.1:9325/);
    await second.logged(new RegExp(`console listening on http://127.0.0.1:${port}/`));
  });
});
