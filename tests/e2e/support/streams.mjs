// What the tests of the `kafka` and `mqtt` triggers share.
import { execFileSync } from "node:child_process";
import { serve } from "./network.mjs";

export const numbered = (count, from = 0) => Array.from({ length: count }, (_, index) => JSON.stringify({ n: from + index }));

/** Writes NAME.pem and NAME.key: a certificate for localhost that is its own authority. */
export function selfSigned(cwd, name) {
  const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", `${name}.key`];
  const subject = ["-subj", `/CN=${name}`, "-addext", "subjectAltName=DNS:localhost"];
  execFileSync("openssl", ["req", "-x509", ...key, ...subject, "-out", `${name}.pem`], { cwd, stdio: "ignore" });
}

/** A service that records each body's `n` in `seen`. While `n` is `holding` it never answers, and while `failing` it says 500. */
export async function gate(t, state = {}) {
  const gated = { seen: [], ...state };
  gated.url = await serve(t, (request, response) => {
    const { n } = JSON.parse(request.body);
    gated.seen.push(n);
    if (n !== gated.holding) response.writeHead(n === gated.failing ? 500 : 200).end("{}");
  });
  gated.step = `{http: {url: "${gated.url}", method: POST}, into: reply, timeout: 5m}`;
  return gated;
}

/** Four pipelines that sign in over TLS: `good`, and three named for what they have wrong. */
export function securedPipelines(trigger, port, topic) {
  const cases = { good: {}, password: { password: "wrong-secret" }, authority: { ca: "client" }, name: { host: "127.0.0.1" } };
  const pipeline = ([name, { host = "localhost", password = "right-secret", ca = "server" }]) => `
  ${name}:
    trigger:
      ${trigger}:
        broker: ${host}:${port}
        topic: ${topic}
        username: ann
        password: ${password}
        tls: {ca_file: ${ca}.pem, cert_file: client.pem, key_file: client.key}
    steps: [print]`;
  return `pipelines:${Object.entries(cases).map(pipeline).join("")}`;
}
