// Stands between a client and a broker that speak SQS's JSON protocol, and makes calls go wrong.
import { serve } from "./network.mjs";

function answer(response, status, body) {
  response.writeHead(status, { "Content-Type": "application/x-amz-json-1.0" }).end(JSON.stringify(body));
}

/** Each takes `forward(input)`, which gives the broker's `status` and `body`, the call's input, and the response. */
export const faults = {
  async none(forward, input, response) {
    const { status, body } = await forward(input);
    answer(response, status, body);
  },
  throttle: (forward, input, response) =>
    answer(response, 400, { __type: "com.amazonaws.sqs#RequestThrottled", message: "Rate exceeded" }),
  serverError: (forward, input, response) => response.writeHead(503).end("<html>Service Unavailable</html>"),
  reset: (forward, input, response) => response.socket.resetAndDestroy(),
  async lostReply(forward, input, response) {
    await forward(input);
    response.destroy();
  },
  /** The first entry of a batch fails inside a 200 reply. */
  async failedEntry(forward, input, response) {
    if (!input.Entries) return faults.none(forward, input, response);
    const [{ Id }, ...Entries] = input.Entries;
    const { status, body } = Entries.length > 0 ? await forward({ ...input, Entries }) : { status: 200, body: {} };
    const failure = { Id, SenderFault: false, Code: "InternalError", Message: "Try again" };
    return answer(response, status, { ...body, Failed: [failure, ...(body.Failed ?? [])] });
  },
  silence() {},
};

/** `choose(call)` names each call's fault, if any. Gives `url`, and `calls`: each one's `action`, `input`, `port` and `fault`. */
export async function faultProxy(t, broker, choose) {
  const calls = [];
  const url = await serve(t, async (request, response) => {
    const headers = { "content-type": request.headers["content-type"], "x-amz-target": request.headers["x-amz-target"] };
    const hangUp = new AbortController();
    response.on("close", () => hangUp.abort());
    const forward = async (input) => {
      const reply = await fetch(broker, { method: "POST", headers, body: JSON.stringify(input), signal: hangUp.signal });
      return { status: reply.status, body: await reply.json() };
    };
    const action = headers["x-amz-target"].split(".")[1];
    const call = { action, input: JSON.parse(request.body), port: request.socket.remotePort };
    call.fault = choose(call) ?? "none";
    calls.push(call);
    try {
      await faults[call.fault](forward, call.input, response);
    } catch {
      response.destroy();
    }
  });
  return { url, calls };
}
