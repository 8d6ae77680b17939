import type { Scope } from "../model/completion";
import { child, textOf } from "../model/data";
import { allSteps, type Flow, type Step } from "../model/flow";
import { parseJson } from "../model/json";
import { useBench } from "../state/trials";

function named(names: string): Scope {
  return Object.fromEntries(names.split(" ").map((name) => [name, undefined]));
}

const queueMeta = `queueUrl messageId receiptHandle messageGroupId messageDeduplicationId sequenceNumber sentTimestamp approximateReceiveCount connection`;
const httpMeta = "requestId method path params query headers";

/** What the step saw in the last trial run; before any, the sample message. */
export function useScope(flow: Flow, step: Step): Scope {
  const { sample, trial } = useBench(flow.name);
  const seen = trial?.steps.find(({ number }) => number === step.number)?.input ?? trial?.steps.at(-1)?.output;
  const results = allSteps(flow).map(({ place }) => textOf(child(place.value, "into")));
  const isInside = (key: string): boolean => step.place.path.slice(2).includes(key);
  const body = parseJson(seen?.body ?? sample.body);
  return {
    body,
    attributes: seen ? parseJson(seen.attributes) : sample.attributes,
    meta: named(`pipeline timestamp ${flow.trigger?.name === "http" ? httpMeta : queueMeta}`),
    vars: { ...named(results.join(" ")), ...(parseJson(seen?.vars ?? "{}") as Scope) },
    ...(isInside("on_error") && { error: named("message type solution awsCode status step") }),
    ...(isInside("for_each") && { item: body, index: 0 }),
    ...(flow.section === "operations" && { params: paramsOf(flow) }),
  };
}

function paramsOf({ place }: Flow): unknown {
  const params = child(place.value, "params");
  return Array.isArray(params) ? named(params.map(textOf).join(" ")) : params;
}
