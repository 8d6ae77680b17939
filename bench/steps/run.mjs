// What each step costs at three sizes of message. `node bench/steps/run.mjs WORD` runs only the rows with that word.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { serve } from "../../tests/e2e/support/network.mjs";
import { folder, millrace, root } from "../../tests/e2e/support/program.mjs";

const cleanUps = [];
const owner = { after: (cleanUp) => cleanUps.push(cleanUp) };
const echo = await serve(owner, (request, response) => response.end(request.body));

const sets = (count) => Array.from({ length: count }, (_, index) => `{set: {tax${index}: body.total * 0.2}}`).join();
const sendAndReceive = "{sqs_send: q}, {sqs_receive: {queue: q, max_messages: 1}}";
const handle = 'receipt_handle: "{{ body.messages[0].receiptHandle }}"';

/** The first word of each name is its step. Those with "of text" get the order as text. */
const rows = {
  filter: "{filter: body.total > 0}",
  set: sets(1),
  "set, ten chained": sets(10),
  "function, changing each item": "{function: 'for (const item of body.items) item.quantity += 1'}",
  "decode of text": "{decode: json_object}",
  "encode as xml": "{encode: xml}",
  "switch, third case": "{switch: [{when: body.total < 0, steps: []}, {when: body.total < 1, steps: []}, {when: body.total > 1, steps: []}]}",
  "for_each item, a set": "{for_each: {in: body.items, steps: [{set: {sum: item.price * item.quantity}}]}, into: sums}",
  "for_each item, a send": "{for_each: {in: body.items, steps: [{sqs_send: q}]}}",
  "for_each item, reading vars": "{function: return body, into: order}, {for_each: {in: body.items, steps: [{function: body.of = vars.order.id}]}}",
  "parallel, two filters": "{parallel: [[{filter: body.total > 0}], [{filter: body.total > 1}]]}",
  "use, of a filter": "{use: positive}",
  "fail, handled": '{fail: "order {{ body.id }}", on_error: continue}',
  "http, echoed": `{http: {url: "${echo}", method: POST}}`,
  print: "print",
  log: '{log: "order {{ body.id }}"}',
  respond: "respond",
  sqs_send: "{sqs_send: q}",
  "sqs_receive, with its send": "{sqs_send: q}, {sqs_receive: {queue: q, max_messages: 1, auto_delete: true}}",
  "sqs_delete, with both": `${sendAndReceive}, {sqs_delete: {${handle}}}`,
  "sqs_visibility, with both": `${sendAndReceive}, {sqs_visibility: {${handle}, visibility_timeout: 1h}}`,
  sqs_attributes: "{sqs_attributes: q}",
  sqs_list: "sqs_list",
};

function order(bytes) {
  const items = [];
  for (let size = 80; ; ) {
    const number = 100_000 + items.length;
    const item = { sku: `SKU-${number}`, name: `Article number ${number}`, quantity: 1 + (number % 5), price: 10.95 };
    size += JSON.stringify(item).length + 1;
    if (size > bytes) return JSON.stringify({ id: "order-1", customer: "customer-42", items, total: 100.37 });
    items.push(item);
  }
}

const sizes = [1, 64, 1024];
const bodies = sizes.flatMap((size) => ["json", "txt"].map((type) => [`${size}.${type}`, order(size * 1024)]));
const bodyFolder = folder(owner, Object.fromEntries(bodies));

/** Microseconds at each size. */
async function measure(name) {
  const cwd = folder(owner, {
    "steps.yaml": `queues: {q: {}}
operations: {positive: {steps: [{filter: body.total > 0}]}}
pipelines: {p: {trigger: {http: /}, steps: [${rows[name]}]}}`,
  });
  const paths = sizes.map((size) => join(bodyFolder, `${size}.${name.includes("of text") ? "txt" : "json"}`));
  const driver = spawn(join(root, "build/release/steps_bench"), ["steps.yaml", ...paths], { cwd, timeout: 30_000, stdio: ["ignore", "pipe", "ignore"] });
  const [output, [status]] = await Promise.all([text(driver.stdout), once(driver, "close")]);
  if (status === null) return sizes.map(() => Infinity); // It was stopped after 30 s.
  if (status !== 0) throw new Error(`${name}: ${output}`);
  return output.trim().split("\n").map(Number);
}

const line = (name, ...cells) => console.log(name.padEnd(30) + cells.map((cell) => cell.padStart(12)).join(""));
const verdict = (ratio, limit) => `${ratio.toFixed(2)}${ratio < limit ? "" : " MISSED"}`;

try {
  console.log("CPU time for one message, in µs, over all threads. Queues are on an in-memory broker, whose time counts.");
  console.log("Growth is the time for a byte at 1 MiB over that at 64 KiB. Target: linear, so under 2.\n");
  line("step", "1 KiB", "64 KiB", "1 MiB", "growth");
  const times = {};
  for (const name of Object.keys(rows).filter((each) => each.includes(process.argv[2] ?? ""))) {
    const [, middle, large] = (times[name] = await measure(name));
    line(name, ...times[name].map((time) => time.toFixed(1)), verdict(large / middle / 16, 2));
  }
  if (times.set) {
    console.log("\nTen chained `set` steps over one. Target: under 3.");
    line("", ...sizes.map((_, size) => verdict(times["set, ten chained"][size] / times.set[size], 3)));
  }
  const { oneOf } = JSON.parse((await millrace(["schema"])).stdout).definitions.step.anyOf[0];
  const measured = Object.keys(rows).map((name) => name.match(/\w+/)[0]);
  const others = oneOf.map(({ required: [step] }) => step).filter((step) => !measured.includes(step));
  if (others.length > 0) console.log(`\nNot measured here: ${others.join(", ")}`);
} finally {
  for (const cleanUp of cleanUps) cleanUp();
}
