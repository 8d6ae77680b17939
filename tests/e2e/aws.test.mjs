// Connections as a user meets them: least privilege, roles, stalls, and what each mistake is told.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { allowing, aws, queueUrl, refuse } from "./support/aws.mjs";
import { serve } from "./support/network.mjs";
import { broker, folder, millrace, run, until } from "./support/program.mjs";

const role = "arn:aws:iam::123456789012:role/orders";
const least = allowing("sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:SendMessage");
const complaints = ({ stderr }) => stderr.split("\n").filter((line) => /\b(warn|warning|error)\b/i.test(line));
const consumer = (queue, more = "") => `pipelines: {p: {trigger: {sqs: {queue: "${queue}", ${more}}}, steps: [print]}}`;
const connect = (t, yaml, env) => millrace(["check", "--connect", "f.yaml"], { cwd: folder(t, { "f.yaml": yaml }), env });

test("three permissions are enough, and each further one that is denied costs one warning", async (t) => {
  const world = Object.assign(await aws(t), { policy: least });
  await world.sqs.create("in", { VisibilityTimeout: "1" });
  await world.sqs.create("out");
  await world.sqs.send("in", Array.from({ length: 30 }, (_, id) => ({ id })));
  const yaml = `${world.connections}
pipelines:
  relay:
    trigger: {sqs: {queue: "${queueUrl("in")}", backoff: {first: 1s, max: 1s}}}
    steps:
      - function: if (body.id < 5 && meta.approximateReceiveCount < 2) throw new Error("not yet");
      - sqs_send: "${queueUrl("out")}"`;
  const service = await run(t, yaml);
  await until("the queue to empty", async () => (await world.sqs.depth("in")) === 0);
  assert.equal(await service.stop(), 0);
  assert.equal(new Set((await world.sqs.take("out")).map(({ Body }) => Body)).size, 30);
  const warnings = complaints(service).filter((line) => /denied/i.test(line));
  assert.equal(warnings.length, 2, service.stderr);
  assert.match(warnings[0], /sqs:GetQueueAttributes is denied, so/);
  assert.match(warnings[1], /sqs:ChangeMessageVisibility is denied. .* may/);

  const { status, stdout } = await connect(t, yaml);
  assert.equal(status, 0);
  assert.match(stdout, /accepts the credentials from the environment; sqs:ListQueues is denied/);
});

test("check --connect finds each queue, and fails for one that must exist and does not", async (t) => {
  const world = await aws(t);
  await world.sqs.create("orders");
  const queues = `${world.connections}queues:\n  orders: {}\n  planned: {}\n`;
  const good = await connect(t, queues);
  assert.equal(good.status, 0, good.stderr);
  assert.match(good.stdout, /it has 1 queue\n {2}queue orders: http.*\n {2}queue planned: warning: .*`millrace apply`/);

  const bad = await connect(t, `${queues}  billing: {url: "${queueUrl("billing")}"}`);
  assert.equal(bad.status, 1);
  assert.match(bad.stderr, /^ {2}queue billing: Queue Not Found: the queue billing does not exist at 127.0.0.1/);
  assert.ok(world.calls.every(({ action }) => /^sqs:(Get|List)/.test(action)));

  world.policy = least;
  const denied = await connect(t, queues + consumer("orders"));
  assert.equal(denied.status, 1);
  assert.match(denied.stderr, /^ {2}queue orders: Access Denied: .*Grant sqs:GetQueueUrl[^\n]*\n$/);
});

test("with no connection and no region, each URL gives its own, and static keys ask no other service", async (t) => {
  const world = await aws(t);
  const hosts = {
    a: "sqs.us-west-2.amazonaws.com",
    b: "vpce-0a1.sqs.eu-west-1.vpce.amazonaws.com",
    c: "eu-west-1.queue.amazonaws.com",
  };
  await Promise.all(Object.keys(hosts).map((name) => world.sqs.create(name)));
  const yaml = Object.entries(hosts).map(([name, host]) => `  ${name}: {url: "${queueUrl(name, host)}"}`);
  let metadataCalls = 0;
  const metadata = await serve(t, (request, response) => response.end(`${++metadataCalls}`));
  const env = {
    AWS_ENDPOINT_URL: world.url,
    AWS_EC2_METADATA_DISABLED: "false",
    AWS_EC2_METADATA_SERVICE_ENDPOINT: metadata,
  };
  assert.equal((await connect(t, `queues:\n${yaml.join("\n")}`, env)).status, 0);
  const regions = world.calls.filter(({ queue }) => queue).map(({ region }) => region);
  assert.deepEqual(regions, ["us-west-2", "eu-west-1", "eu-west-1"]);
  assert.equal(metadataCalls, 0);
});

test("a role's keys run through three lifetimes and an ExpiredToken, and no message fails", async (t) => {
  const world = Object.assign(await aws(t), { lifetime: 2500 });
  await world.sqs.create("orders");
  const connection = `{endpoint: "${world.url}", role_arn: "${role}", external_id: shop}`;
  const service = await run(t, `connections: {default: ${connection}}\n${consumer("orders")}`);
  let refused = false;
  world.intercept = ({ action, key }, response) => {
    if (refused || action !== "sqs:DeleteMessage" || key === "role-1") return false;
    refuse(response, 403, "ExpiredTokenException", "It has expired.");
    return (refused = true);
  };
  let sent = 0;
  await until("a fourth set of keys", async () => {
    await world.sqs.send("orders", [{ id: sent++ }]);
    await service.prints(sent);
    return refused && world.calls.some(({ key }) => key === "role-4");
  });
  await until("the deletes", async () => (await world.sqs.depth("orders")) === 0);
  assert.equal(service.printed.length, sent);
  assert.deepEqual(complaints(service), []);
  assert.deepEqual([world.calls[0].input.RoleArn, world.calls[0].input.ExternalId], [role, "shop"]);
  assert.ok(world.calls.every(({ action, key }) => (action === "sts:AssumeRole") === (key === "test")));
});

test("a poll that is never answered times out with a warning, and the next one delivers", async (t) => {
  const world = await aws(t);
  await world.sqs.create("orders");
  await world.sqs.send("orders", [{ id: 1 }]);
  let abandoned;
  world.intercept = ({ action }, response) => {
    if (action !== "sqs:ReceiveMessage" || abandoned !== undefined) return false;
    abandoned = false;
    response.on("close", () => (abandoned = true));
    return true;
  };
  const connection = `{endpoint: "${world.url}", timeout: 500ms}`;
  const service = await run(t, `connections: {default: ${connection}}\n${consumer("orders", "wait_time: 1s")}`);
  assert.deepEqual(await service.prints(1), [{ id: 1 }]);
  await service.logged(/Timeout/);
  await until("the stalled connection to be closed", () => abandoned);
});

test("a wrong key, role, region or certificate gives one line with the fix, and no secret", async (t) => {
  const cwd = folder(t);
  const certify = "req -x509 -newkey ed25519 -nodes -keyout key.pem -out cert.pem -subj /CN=broker";
  execFileSync("openssl", [...certify.split(" "), "-addext", "subjectAltName=IP:127.0.0.1"], { cwd, stdio: "pipe" });
  const args = ["--memory", "--tls-cert", "cert.pem", "--tls-key", "key.pem"];
  const { broker: secure } = await broker(t, { cwd, args, env: { MILLRACE_ACCESS_KEYS: "id:hunter2-right" } });
  const picky = await serve(t, (request, response) => {
    if (request.headers["x-amz-target"]) {
      return refuse(response, 403, "InvalidSignatureException", "Credential should be scoped to a valid region.");
    }
    response.writeHead(403).end("<Error><Code>AccessDenied</Code><Message>Not with hunter2-external</Message></Error>");
  });

  const trusted = { AWS_CA_BUNDLE: `${cwd}/cert.pem` };
  const keys = (id, secret) => `endpoint: "${secure}", access_key_id: ${id}, secret_access_key: ${secret}`;
  const file = (settings) => `connections: {default: {${settings}}}\n${consumer("orders")}`;
  const mistakes = [
    [keys("id", "hunter2-wrong"), trusted, /Auth Error: .*signature does not match. Check the secret access key/],
    [keys("nobody", "hunter2-right"), trusted, /Auth Error: .*does not know the access key/],
    [keys("id", "hunter2-right"), {}, /TLS Error: .*certificate was refused.*AWS_CA_BUNDLE/],
    [`endpoint: "${picky}", region: eu-north-1`, {}, /Auth Error: .*not in the region eu-north-1.*`region`/],
    [
      `endpoint: "${picky}", role_arn: "${role}", external_id: hunter2-external`,
      {},
      /Auth Error: the role .*orders could not be assumed.*trust policy/,
    ],
  ];
  for (const [settings, env, expected] of mistakes) {
    const [checked, service] = await Promise.all([connect(t, file(settings), env), run(t, file(settings), { env })]);
    assert.equal(checked.status, 1);
    assert.match(checked.stderr, /^connection default: [^\n]+\n$/);
    assert.match(checked.stderr, expected);
    await service.logged(expected);
    assert.equal(await service.stop(), 0);
    assert.equal(complaints(service).length, 1, service.stderr);
    assert.doesNotMatch(checked.stdout + checked.stderr + service.stderr, /hunter2/);
  }
});
