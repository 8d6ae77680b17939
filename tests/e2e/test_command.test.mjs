// `millrace test` as a user and a CI server meet it. tests/rehearsal has what each key of a test means.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { serve } from "./support/network.mjs";
import { folder, millrace } from "./support/program.mjs";

const billing = `queues: {in: {}, out: {}}
pipelines:
  tax:
    trigger: {sqs: in}
    steps: [{set: {tax: body.total / 5}}, {sqs_send: out}]
`;
const tests = `tests:
  right:
    input: {body: {total: 10}}
    expect: {sent: {out: {contains: {tax: 2}}}}
  wrong <&>:
    input: {body: {total: 10}}
    expect: {sent: {out: {body: {total: 10, tax: 3}}}}
`;

async function testFile(t, text, args = [], env = {}) {
  const cwd = folder(t, { "a.yaml": text });
  return Object.assign(await millrace(["test", "a.yaml", ...args], { cwd, env }), { cwd });
}

test("a failure shows its place and a diff, and is in the JUnit file", async (t) => {
  const { status, stdout, cwd } = await testFile(t, billing + tests, ["--junit", "results.xml"]);
  assert.equal(status, 1);
  assert.equal(
    stdout,
    `ok    right
FAIL  wrong <&> (a.yaml:10)
      sent to out (- expected, + actual):
      - [{"body": {"tax": 3, "total": 10}}]
      + [{"body": {"tax": 2, "total": 10}}]

2 tests: 1 passed, 1 failed
`,
  );
  const junit = readFileSync(join(cwd, "results.xml"), "utf8");
  assert.match(junit, /<testsuite name="a.yaml" tests="2" failures="1"/);
  assert.match(junit, /<testcase name="right" classname="tax"[^>]*\/>/);
  assert.match(junit, /<testcase name="wrong &lt;&amp;(>|&gt;)".*\s*<failure message="sent to out.*\n- \[/);
});

test("--only chooses tests, and having none to run is no success", async (t) => {
  assert.match((await testFile(t, billing + tests, ["--only", "RIGHT"])).stdout, /1 test: 1 passed/);
  for (const [text, args, cause] of [
    [billing + tests, ["--only", "neither"], /no test has `neither`/],
    [billing, [], /a.yaml has no `tests`/],
    [billing + tests, ["--junit", "nowhere/results.xml"], /cannot write nowhere/],
    [billing.replace("{sqs: in}", '{sqs: {queue: in, rate: "${RATE}"}}') + tests, [], /`rate` must be[^]*not set.*RATE/],
  ]) {
    const { status, stderr } = await testFile(t, text, args);
    assert.equal(status, 2);
    assert.match(stderr, cause);
  }
});

test("it needs no secret, and touches no connection, service or disk", async (t) => {
  let requests = 0;
  const url = await serve(t, (_request, response) => response.end(`${++requests}`));
  const file = `
connections:
  default: {endpoint: "${url}", region: eu-west-1, access_key_id: "\${KEY}", secret_access_key: "\${SECRET}"}
queues:
  in: {url: "\${IN_URL}"}
  out: {arn: "\${OUT_ARN}"}
pipelines:
  relay:
    trigger: {sqs: in}
    steps:
      - id: crm
        http: {url: "\${CRM}/customers/{{ body.id }}", headers: {Authorization: "Bearer \${TOKEN}"}}
      - id: other
        http: "${url}"
        on_error: continue
      - sqs_send: out
tests:
  mocked:
    input: {body: {id: a/b}}
    mocks: {crm: {result: {name: Ada}}, other: {}}
    expect:
      calls: {crm: {url: "\${CRM}/customers/a%2Fb"}}
      sent: {out: {body: {name: Ada}}}
  unmocked:
    input: {body: {id: 1}}
    mocks: {crm: {}}
`;
  const { stdout, stderr, cwd } = await testFile(t, file);
  assert.match(stdout, /^ok {4}mocked\nFAIL {2}unmocked.*\n.*line 13 would reach outside.*mocks: \{other/, stdout + stderr);
  assert.equal(requests, 0);
  assert.deepEqual(readdirSync(cwd), ["a.yaml"]);
});
