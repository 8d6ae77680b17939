// A stand-in for AWS on loopback: the broker behind a gate that enforces an IAM policy and plays STS.
import { post, serve, Sqs } from "./network.mjs";
import { broker } from "./program.mjs";

export const account = "000000000000";
export const queueArn = (name) => `arn:aws:sqs:eu-west-1:${account}:${name}`;
export const queueUrl = (name, host = "sqs.eu-west-1.amazonaws.com") => `https://${host}/${account}/${name}`;
export const allowing = (...Action) => ({ Statement: [{ Action, Resource: ["*"] }] });

function allows(policy, action, resource) {
  const covers = (pattern) => new RegExp(`^${pattern.replaceAll(".", "\\.").replaceAll("*", ".*")}$`).test(resource);
  return policy.Statement.some(({ Action, Resource }) => Action.includes(action) && Resource.some(covers));
}

export function refuse(response, status, type, message) {
  response.writeHead(status, { "Content-Type": "application/x-amz-json-1.0" });
  response.end(JSON.stringify({ __type: `com.amazon.coral.service#${type}`, message }));
}

function readCall(request) {
  const [, key, region] = request.headers.authorization?.match(/Credential=([^/]+)\/\d+\/([^/]+)/) ?? [];
  const target = request.headers["x-amz-target"];
  if (!target) {
    const input = Object.fromEntries(new URLSearchParams(request.body.toString()));
    return { action: `sts:${input.Action}`, input, key, region };
  }
  const input = JSON.parse(request.body);
  const queue = (input.QueueUrl ?? input.QueueName)?.split("/").pop();
  return { action: `sqs:${target.replace(/^AmazonSQS\.|Batch$/g, "")}`, input, queue, key, region };
}

/**
 * Gives `url`, `sqs` (a client that bypasses the gate), `calls` and `denied`. Set `policy` to enforce one, `lifetime`
 * for the milliseconds that a role's keys last, and `intercept(call, response)` to answer a call by returning true.
 */
export async function aws(t) {
  const behind = await broker(t, { args: ["--memory"] });
  const world = { sqs: new Sqs(behind.broker), calls: [], denied: [], lifetime: 3_600_000, intercept: () => false };
  const expiries = new Map();

  function issueKeys(response) {
    const [key, expiry] = [`role-${expiries.size + 1}`, new Date(Date.now() + world.lifetime)];
    expiries.set(key, expiry);
    response.end(`<Reply><Credentials><AccessKeyId>${key}</AccessKeyId><SecretAccessKey>s</SecretAccessKey>
      <SessionToken>t</SessionToken><Expiration>${expiry.toISOString()}</Expiration></Credentials></Reply>`);
  }

  world.url = await serve(t, async (request, response) => {
    const call = readCall(request);
    world.calls.push(call);
    if (world.intercept(call, response)) return;
    if (call.action.startsWith("sts:")) return issueKeys(response);
    if (expiries.get(call.key) < Date.now()) return refuse(response, 403, "ExpiredTokenException", "It has expired.");
    if (world.policy && !allows(world.policy, call.action, queueArn(call.queue ?? ""))) {
      world.denied.push(`${call.action} ${call.queue}`);
      return refuse(response, 403, "AccessDeniedException", `No policy allows ${call.action}.`);
    }
    const { "content-type": type, "x-amz-target": target } = request.headers;
    // The broker goes first when a test ends, with polls still open.
    const reply = await post(behind.broker, call.input, { "Content-Type": type, "X-Amz-Target": target }).catch(() => {});
    response.writeHead(reply?.status ?? 503, { "Content-Type": type }).end(reply?.text);
  });
  world.connections = `connections: {default: {endpoint: "${world.url}", region: eu-west-1}}\n`;
  return world;
}
