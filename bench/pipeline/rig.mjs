// Starts the endpoint and the contenders, and measures them from outside.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Process, root } from "../../tests/e2e/support/program.mjs";

export const here = join(root, "bench/pipeline");

export const workloads = {
  consume: ["filter: body.total > 0"],
  relay: ["filter: body.total > 0", "set: {tax: body.total * 0.2}", "sqs_send: {queue: taxed}"],
};

/** User and system time of all threads. Linux counts it in hundredths of a second. */
export function cpuSeconds({ pid }) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  return (Number(fields[11]) + Number(fields[12])) / 100;
}

function mebibytes({ pid }, field) {
  return Number(readFileSync(`/proc/${pid}/status`, "utf8").match(`${field}:\\s*(\\d+)`)[1]) / 1024;
}

export const peakMebibytes = (child) => mebibytes(child, "VmHWM");
export const residentMebibytes = (child) => mebibytes(child, "VmRSS");

/** Calls `use` with what the tests' helpers take for a test, and then undoes all that was given to its `after`. */
export async function scoped(use) {
  const undo = [];
  // On the build's disk: the temporary folder may be memory.
  const folder = mkdtempSync(join(root, "build/pipeline-bench-"));
  try {
    return await use({ folder, after: (action) => undo.unshift(action) });
  } finally {
    for (const action of undo) await action();
    rmSync(folder, { recursive: true });
  }
}

function makeCertificate(folder) {
  const [certificate, key] = [join(folder, "certificate.pem"), join(folder, "key.pem")];
  const request = "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=bench -addext subjectAltName=IP:127.0.0.1";
  execFileSync("openssl", [...request.split(" "), "-out", certificate, "-keyout", key], { stdio: "ignore" });
  return { certificate, key };
}

/** `settings` are those of settings.hpp, and `tls`. `next` gives the next line that it prints. */
export async function startEndpoint(scope, { tls, ...settings }) {
  const files = tls ? makeCertificate(scope.folder) : {};
  const args = Object.entries({ ...settings, ...files }).map((pair) => pair.join("="));
  const child = spawn(join(root, "build/release/pipeline_endpoint"), args, { stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(child, "exit");
  const giveUp = setTimeout(() => child.kill(), 300_000);
  scope.after(() => {
    clearTimeout(giveUp);
    child.kill();
    return exited;
  });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const endpoint = { child, settings, ...files, clients: [], queue: settings.groups ? "orders.fifo" : "orders" };
  endpoint.next = async () => {
    const { value, done } = await lines.next();
    if (done) throw new Error(`the work was not finished:\n${endpoint.clients.map(({ stderr }) => stderr).join("")}`);
    return JSON.parse(value);
  };
  return Object.assign(endpoint, await endpoint.next());
}

function startClient(scope, endpoint, args, command) {
  const trust = endpoint.certificate && { AWS_CA_BUNDLE: endpoint.certificate, NODE_EXTRA_CA_CERTS: endpoint.certificate };
  const client = new Process(args, { command, cwd: scope.folder, env: { AWS_REGION: "us-east-1", ...trust } });
  client.ended.then(() => endpoint.child.kill());
  scope.after(() => client.stop("SIGKILL"));
  endpoint.clients.push(client);
  return client;
}

/** A pipeline with these `steps` on each of the `queues`. In a step, `ENDPOINT` stands for the endpoint's URL. */
export function startMillrace(scope, endpoint, steps, queues = [endpoint.queue]) {
  const url = (queue) => `${endpoint.url}/000000000000/${queue}`;
  const pipeline = (queue, index) => [
    `  pipeline-${index}:`,
    `    trigger: {sqs: "${url(queue)}"}`,
    "    steps:",
    ...steps.map((step) => `      - ${step.replace("ENDPOINT", endpoint.url)}`),
  ];
  const lines = [
    `connections: {default: {endpoint: "${endpoint.url}", region: us-east-1}}`,
    `queues: {taxed: {url: "${url("taxed")}"}}`,
    "pipelines:",
    ...queues.flatMap(pipeline),
  ];
  const file = `replica-${endpoint.clients.length}.yaml`;
  writeFileSync(join(scope.folder, file), lines.join("\n"));
  return startClient(scope, endpoint, ["run", file, "--console", "127.0.0.1:0"]);
}

export const millrace = (steps, replicas = 1) => (scope, endpoint) => {
  for (let replica = 0; replica < replicas; replica++) startMillrace(scope, endpoint, steps);
};

export const peer = (workload) => (scope, endpoint) => {
  const args = [join(here, "peer.mjs"), workload, endpoint.url, endpoint.queue, `${endpoint.settings.attributes ?? 0}`];
  startClient(scope, endpoint, args, process.execPath);
};

/** Lets what `start` starts work through the endpoint's messages. CPU and memory are those of the first process. */
export function drain(start, settings) {
  return scoped(async (scope) => {
    const endpoint = await startEndpoint(scope, { roundTripMs: 20, ...settings });
    const started = performance.now();
    start(scope, endpoint);
    const children = [endpoint.clients[0].child, endpoint.child];
    await endpoint.next();
    const firstCallMs = performance.now() - started;
    await endpoint.next();
    const before = children.map(cpuSeconds);
    const report = await endpoint.next();
    const [cpu, endpointCpu] = children.map((child, index) => cpuSeconds(child) - before[index]);
    const { count, relays } = settings;
    if (report.corrupt > 0 || (relays && (report.relayed !== count || report.deletedUnrelayed > 0))) {
      throw new Error(`messages were lost or changed: ${JSON.stringify(report)}`);
    }
    return {
      ...report,
      firstCallMs,
      rate: count / report.seconds,
      cpu: (cpu / count) * 1e6,
      calls: report.calls / count,
      memory: peakMebibytes(children[0]),
      endpointLoad: endpointCpu / report.seconds,
    };
  });
}
