// `plan`, `apply` and `iam-policy`, against the broker behind a gate that enforces IAM policies.
import assert from "node:assert/strict";
import { test } from "node:test";
import { account, allowing, aws, queueArn, queueUrl, refuse } from "./support/aws.mjs";
import { folder, millrace, run, until } from "./support/program.mjs";

const command = (t, yaml, name, ...flags) => millrace([name, "f.yaml", ...flags], { cwd: folder(t, { "f.yaml": yaml }) });

async function succeeds(...args) {
  const { status, stdout, stderr } = await command(...args);
  assert.equal(status, 0, stdout + stderr);
  return stdout;
}

const policyOf = async (t, yaml, ...flags) => JSON.parse(await succeeds(t, yaml, "iam-policy", ...flags));
/** `ACTION RESOURCE` for each thing that a policy allows. */
const grantsIn = ({ Statement }) =>
  Statement.flatMap(({ Action, Resource }) => Action.flatMap((action) => Resource.map((arn) => `${action} ${arn}`))).sort();
const writes = ({ calls }) => calls.filter(({ action }) => !/^sqs:(Get|List)/.test(action)).map(({ action, queue }) => `${action} ${queue}`);
const attributesOf = async ({ sqs }, name) =>
  (await sqs.call("GetQueueAttributes", { QueueUrl: sqs.url(name), AttributeNames: ["All"] })).Attributes;

const orders = (settings) => `
queues:
  orders: {fifo: true, ${settings}}
  dead: {fifo: true, retention: 14d}
  billing: {url: "${queueUrl("billing")}"}
`;

test("apply creates and updates under its own policy, dead letters first, and then changes nothing", async (t) => {
  const world = await aws(t);
  const first = world.connections + orders("dead_letter: {queue: dead, after: 3}, tags: {team: shop, tier: gold}");
  world.policy = await policyOf(t, first, "--apply");
  assert.equal(
    await succeeds(t, first, "plan"),
    `connection default (${world.url})
  + create dead.fifo
      retention: 14d
      tag millrace:key: "dead"
  + create orders.fifo
      dead_letter: dead.fifo after 3
      tag millrace:key: "orders"
      tag team: "shop"
      tag tier: "gold"
2 to create, 0 to update, 0 up to date.
`,
  );
  assert.deepEqual(writes(world), []);
  await succeeds(t, first, "apply");
  assert.match(await succeeds(t, first, "apply"), /^No changes: 2 up to date/);
  assert.deepEqual(writes(world), ["sqs:CreateQueue dead.fifo", "sqs:CreateQueue orders.fifo"]);
  assert.match((await attributesOf(world, "orders.fifo")).RedrivePolicy, /:dead.fifo","maxReceiveCount":3/);

  const second = world.connections + orders("visibility_timeout: 2m, high_throughput: true, tags: {team: pay}");
  assert.deepEqual(JSON.parse(await succeeds(t, second, "plan", "--json")).changes, [
    {
      connection: "default",
      queue: "orders.fifo",
      action: "update",
      details: [
        "visibility_timeout: 30s -> 2m",
        "dead_letter: dead.fifo after 3 -> none",
        "high_throughput: false -> true",
        'tag team: "shop" -> "pay"',
        'tag tier: "gold" -> none',
      ],
    },
  ]);
  assert.match(await succeeds(t, second, "apply"), /updated orders.fifo\n$/);
  assert.match(await succeeds(t, second, "plan"), /^No changes/);
  assert.deepEqual(world.denied, []);
});

test("a shorter retention, or dropping a KMS key, waits for agreement", async (t) => {
  const world = await aws(t);
  await world.sqs.create("orders", { KmsMasterKeyId: "alias/shop" });
  await world.sqs.send("orders", ["old"]);
  const yaml = `${world.connections}queues: {other: {}, orders: {retention: 1h}}`;
  const { status, stdout, stderr } = await command(t, yaml, "apply");
  assert.equal(status, 1);
  assert.match(stdout, /warning: SQS will delete every message that is older than 1h; 1 waiting now. .*KMS key/);
  assert.match(stderr, /Nothing was changed.*--yes/);
  assert.deepEqual(writes(world), []);

  await succeeds(t, yaml, "apply", "--yes");
  const { MessageRetentionPeriod, SqsManagedSseEnabled, KmsMasterKeyId } = await attributesOf(world, "orders");
  assert.deepEqual([MessageRetentionPeriod, SqsManagedSseEnabled, KmsMasterKeyId], ["3600", "true", undefined]);
});

test("a change of name or type is refused, and the way that it gives works", async (t) => {
  const world = await aws(t);
  const file = (queues) => `${world.connections}queues: {${queues}}`;
  await succeeds(t, file("orders: {}"), "apply");
  for (const [settings, what] of [
    ["fifo: true", "type"],
    ["name: purchases", "name"],
  ]) {
    const { status, stdout } = await command(t, file(`extra: {}, orders: {${settings}}`), "apply", "--yes");
    assert.equal(status, 1);
    assert.match(stdout, new RegExp(`cannot change a queue's ${what}.\n.*\`orders-old: {name: orders}\``));
  }
  assert.deepEqual(writes(world), ["sqs:CreateQueue orders"]);

  assert.match(await succeeds(t, file("orders: {fifo: true}, orders-old: {name: orders}"), "apply"), /created orders.fifo/);
  assert.match(await succeeds(t, file("orders: {name: staging-orders}"), "apply", "--new"), /created staging-orders/);
  world.policy = allowing("sqs:GetQueueUrl");
  assert.match(await succeeds(t, file("orders: {name: purchases}"), "plan"), /note: .*ListQueues is denied.*renamed/);
});

test("apply waits for a new dead-letter queue to appear, and after a failure does the rest", async (t) => {
  const world = await aws(t);
  const yaml = `${world.connections}queues: {orders: {dead_letter: dead}, dead: {}, last: {}}`;
  const refusals = new Map([
    ["orders", ["InvalidParameterValueException", "Dead letter target does not exist."]],
    ["last", ["AccessDeniedException", "No."]],
  ]);
  world.intercept = ({ action, queue }, response) => {
    if (action !== "sqs:CreateQueue" || !refusals.has(queue)) return false;
    refuse(response, 400, ...refusals.get(queue));
    return refusals.delete(queue);
  };
  const { status, stdout, stderr } = await command(t, yaml, "apply");
  assert.equal(status, 1);
  assert.match(stdout, /created dead\ncreated orders\n$/);
  assert.match(stderr, /^millrace: Access Denied: the queue last could not be created: .*Grant sqs:CreateQueue/);
  assert.match(await succeeds(t, yaml, "apply"), /1 to create, 0 to update, 2 up to date.\ncreated last/);
});

test("queues on the embedded broker need no plan and no policy", async (t) => {
  const yaml = "queues: {orders: {}}\npipelines: {p: {trigger: {sqs: orders}, steps: [print]}}";
  assert.match((await command(t, yaml, "apply")).stderr, /embedded broker: orders/);
  assert.equal(await succeeds(t, yaml, "iam-policy"), "");
});

test("a pipeline runs under its printed policy, and uses all of it", async (t) => {
  const world = await aws(t);
  const yaml = `${world.connections}
queues: {orders: {}, unused: {}, billing: {url: "${queueUrl("billing")}"}}
pipelines:
  relay:
    trigger: {sqs: {queue: orders, backoff: {first: 1s, max: 1s}}}
    steps:
      - function: if (meta.approximateReceiveCount < 2) throw new Error("not yet");
      - sqs_send: billing`;
  world.policy = await policyOf(t, yaml, "--account", "0000-0000-0000");
  await Promise.all([world.sqs.create("orders"), world.sqs.create("billing")]);
  await world.sqs.send("orders", [{}]);
  await run(t, yaml);
  await until("the order to be relayed", async () => (await world.sqs.depth("orders")) === 0);
  const used = new Set(world.calls.map(({ action, queue }) => `${action} ${queueArn(queue)}`));
  assert.deepEqual([...used].sort(), grantsIn(world.policy));

  assert.match(await succeeds(t, yaml, "check", "--connect"), /queue unused: access is denied, but no pipeline uses it/);
  const withMetrics = grantsIn(await policyOf(t, yaml, "--account", account, "--metrics"));
  assert.deepEqual(
    withMetrics.filter((grant) => !used.has(grant)),
    [
      `sqs:GetQueueAttributes ${queueArn("billing")}`,
      `sqs:GetQueueAttributes ${queueArn("unused")}`,
      `sqs:GetQueueUrl ${queueArn("unused")}`,
    ],
  );
});

test("a policy covers keys, roles and partitions, and can be split by identity", async (t) => {
  const role = "arn:aws-cn:iam::111111111111:role/shop";
  const yaml = `
connections:
  default: {region: cn-north-1, role_arn: "${role}"}
  plain: {region: eu-west-1}
queues:
  orders: {kms_key: alias/shop, dead_letter: dead}
  dead: {kms_key: alias/aws/sqs}
  audit: {connection: plain, kms_key: 1234-abcd}
pipelines:
  review:
    trigger: {sqs: {queue: dead, auto_delete: false}}
    steps: [{sqs_send: audit}, {sqs_send: "arn:aws:sqs-fips:us-gov-west-1:222222222222:out"}]`;
  const dead = "arn:aws-cn:sqs:cn-north-1:111111111111:dead";
  const ofRole = await policyOf(t, yaml, "--connection", "default");
  assert.deepEqual(grantsIn(ofRole), [
    "kms:Decrypt arn:aws-cn:kms:cn-north-1:111111111111:key/*",
    ...["ChangeMessageVisibility", "GetQueueAttributes", "GetQueueUrl", "ReceiveMessage"].map((name) => `sqs:${name} ${dead}`),
    "sqs:SendMessage arn:aws-us-gov:sqs:us-gov-west-1:222222222222:out",
  ]);
  assert.deepEqual(ofRole.Statement[0].Condition, { "ForAnyValue:StringEquals": { "kms:ResourceAliases": "alias/shop" } });

  const ofCaller = await policyOf(t, yaml, "--caller", "--account", account);
  assert.deepEqual(grantsIn(ofCaller), [
    `kms:Decrypt arn:aws:kms:eu-west-1:${account}:key/1234-abcd`,
    `kms:GenerateDataKey arn:aws:kms:eu-west-1:${account}:key/1234-abcd`,
    `sqs:GetQueueUrl ${queueArn("audit")}`,
    `sqs:SendMessage ${queueArn("audit")}`,
    `sts:AssumeRole ${role}`,
  ]);
  const whole = await command(t, yaml, "iam-policy", "--account", account);
  assert.deepEqual(grantsIn(JSON.parse(whole.stdout)), [...grantsIn(ofRole), ...grantsIn(ofCaller)].sort());
  assert.match(whole.stderr, /several identities/);
  assert.equal((await command(t, yaml, "iam-policy", "--connection", "plan")).status, 2);
});

test("a policy covers the buckets, each for the connection that reaches it", async (t) => {
  const yaml = `
connections: {gov: {region: us-gov-west-1}, other: {region: eu-west-1}}
queues: {events: {connection: gov}, out: {connection: other}}
pipelines:
  load:
    trigger: {s3_events: {queue: events, bucket: uploads}}
    steps: [{sqs_send: {queue: out, large_bodies: {bucket: bodies, prefix: big/}}}]`;
  const inS3 = async (connection) =>
    grantsIn(await policyOf(t, yaml, "--connection", connection)).filter((grant) => grant.startsWith("s3:"));
  assert.deepEqual(await inS3("gov"), [
    "s3:GetObject arn:aws-us-gov:s3:::uploads/*",
    "s3:GetObjectVersion arn:aws-us-gov:s3:::uploads/*",
  ]);
  assert.deepEqual(await inS3("other"), ["s3:PutObject arn:aws:s3:::bodies/big/*"]);
});

test("a queue that a message chooses widens the policy, with a note", async (t) => {
  const yaml = `connections: {default: {region: eu-west-1}}
pipelines: {p: {trigger: {http: /}, steps: [{sqs_send: "{{ body.to }}"}, sqs_list]}}`;
  const { stdout, stderr } = await command(t, yaml, "iam-policy", "--account", account);
  const any = queueArn("*");
  assert.deepEqual(grantsIn(JSON.parse(stdout)), [`sqs:GetQueueUrl ${any}`, "sqs:ListQueues *", `sqs:SendMessage ${any}`]);
  assert.match(stderr, /a template chooses the queue for sqs:SendMessage/);
});

test("check warns of settings that bite", async (t) => {
  const yaml = `connections: {default: {region: eu-west1}}
queues:
  a: {dead_letter: {queue: short, after: 1}}
  b: {retention: 1h, visibility_timeout: 15m, dead_letter: short}
  c: {retention: 1m, delay: 5m}
  d: {retention: 1m, visibility_timeout: 1m}
  e: {visibility_timeout: 0}
  short: {retention: 1d}`;
  const { status, stderr } = await command(t, yaml, "check");
  assert.equal(status, 0);
  const expected = [
    /:1:.*no region of this form/,
    /:3:.*`short` keeps messages for less time/,
    /:3:.*dead-lettered untried/,
    /:4:.*takes 75m to become a dead letter, but expires after 1h/,
    /:5:.*before their `delay`/,
    /:6:.*before it came again/,
    /:7:.*several times at once/,
  ];
  const lines = stderr.trim().split("\n");
  assert.equal(lines.length, expected.length, stderr);
  expected.forEach((pattern, index) => assert.match(lines[index], pattern));
});
