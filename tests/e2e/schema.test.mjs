// An independent validator judges files by `millrace schema`, and agrees with `millrace check`.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { folder, millrace, root } from "./support/program.mjs";
import { exampleFiles, read, samples } from "./support/yaml_samples.mjs";

/** For each text, its first fault or null. */
async function validate(files) {
  const schema = JSON.parse((await millrace(["schema"])).stdout);
  // Debian's own Python, which has its packages.
  const options = { command: "/usr/bin/python3", input: JSON.stringify({ schema, files }) };
  const { status, stdout, stderr } = await millrace([join(root, "tests/e2e/support/validate_schema.py")], options);
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}

const withStep = (step, trigger = "{sqs: q}") => `queues: {q: {}}\npipelines: {p: {trigger: ${trigger}, steps: [${step}]}}\n`;
const withTest = (settings) => `${withStep("{id: out, print: {}}")}tests: {t: {input: {body: {}}, ${settings}}}`;

/** Asserts that the schema and `check` both give that verdict on each file. */
async function bothSay(t, isValid, files) {
  const faults = await validate(files);
  for (const [index, text] of files.entries()) {
    assert.equal(faults[index] === null, isValid, `${text}\n${faults[index]}`);
    const { status, stderr } = await millrace(["check", "a.yaml"], { cwd: folder(t, { "a.yaml": text }) });
    assert.equal(status, isValid ? 0 : 2, `${text}\n${stderr}`);
  }
}

test("it accepts every example, and every sample in the docs", async () => {
  const files = [...[...exampleFiles, "demo/orders.yaml"].map((where) => ({ where, text: read(where) })), ...samples];
  const faults = await validate(files.map(({ text }) => text));
  assert.deepEqual(files.flatMap(({ where }, index) => (faults[index] ? `${where}: ${faults[index]}` : [])), []);
});

test("it accepts short forms, variables and templates", (t) =>
  bothSay(t, true, [
    'queues: {q: , r: {dead_letter: q, delay: 90, retention: "${KEEP:-1d}", fifo: "no"}}',
    withStep("print, sqs_delete, {log: 5, on_error: drop}", "{sqs: {queue: q, concurrency: auto, batch: 5, rate: 600/m}}"),
    withStep('{sqs_receive: {queue: q, max_messages: "{{ body.n }}", encoding: csv, columns: a}, on_error: [print]}'),
    withTest("mocks: {out: [{error: Timeout}, {}]}, expect: {outcome: [failed], deliveries: 2}"),
  ]));

test("it refuses wrong files", (t) =>
  bothSay(t, false, [
    "queue: {}",
    "queues: {q: {fifo: 2}}",
    "queues: {q: {delay: 901}}",
    "queues: {q: {delay: soon}}",
    "pipelines: {p: {steps: [print]}}",
    withStep("print", "{sqs: q, http: /a}"),
    withStep("print", "{sqs: {queue: q, encoding: yaml}}"),
    withStep("print", '{sqs: {queue: q, max_messages: "{{ 1 }}"}}'),
    withStep("sqs_send"),
    withStep("{sqs_sned: q}"),
    withStep("{sqs_send: {body: a}}"),
    withStep("{sqs_send: {queue: q, dealy: 5s}}"),
    withStep("{sqs_send: q, log: two}"),
    withStep("{print: {}, with: {a: 1}}"),
    withStep("{print: {}, on_error: retry}"),
    withStep("{switch: [{when: body.a}]}"),
    withStep("{for_each: {in: body, steps: [{sqs_list: {max_items: 0}}]}}"),
    withTest("expect: {outcome: fine}"),
    withTest("mocks: {out: {reslut: 1}}"),
  ]));
