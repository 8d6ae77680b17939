// A client for what a running program serves at its console address.
import assert from "node:assert/strict";
import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";

export class Console {
  /** `service` is what `run` or `broker` gave. */
  constructor(service, token = service.stderr.match(/token=(\w+)/)[1]) {
    this.url = service.console;
    this.token = token;
  }

  /** `call` is as in `GET /metrics`. It sends no token, and unlike `fetch` it can set Host and Origin. */
  async send(call, { body, headers } = {}) {
    const [method, path] = call.split(" ");
    const [response] = await once(request(this.url + path, { method, headers }).end(body), "response");
    return { status: response.statusCode, headers: response.headers, text: await text(response) };
  }

  /** With the token. Gives the reply, whatever its status, with its `json`. */
  async attempt(call, body, headers = {}) {
    const reply = await this.send(call, {
      body: typeof body === "string" ? body : JSON.stringify(body),
      headers: { Authorization: `Bearer ${this.token}`, ...headers },
    });
    return { ...reply, json: JSON.parse(reply.text) };
  }

  /** Gives the JSON of a call that must succeed. */
  async call(call, body) {
    const reply = await this.attempt(call, body);
    assert.equal(reply.status, 200, `${call}: ${reply.text}`);
    return reply.json;
  }

  /** Each sample's value, by its name and labels as they are written. */
  async metrics() {
    const lines = (await this.send("GET /metrics")).text.split("\n").filter((line) => /^\w/.test(line));
    const samples = lines.map((line) => line.match(/^(.*) (\S+)$/)).map(([, name, value]) => [name, Number(value)]);
    const byName = Object.fromEntries(samples);
    assert.equal(Object.keys(byName).length, samples.length, "Prometheus refuses a sample that comes twice");
    return byName;
  }

  /** Deploys `edit(text)` in place of the file's text. */
  async deploy(edit) {
    const { text: before, version } = await this.call("GET /api/file");
    return this.attempt("POST /api/deploy", { text: edit(before), base: version });
  }
}

/** How the API names a queue of the embedded broker. */
export const embedded = (name) => ({ connection: "", name });

/** The start of a file whose queues are on `service`'s broker, reached as AWS would be. */
export const connectionTo = (service) => `connections: {default: {endpoint: "${service.broker}", region: us-east-1}}\n`;
