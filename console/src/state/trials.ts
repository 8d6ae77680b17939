// Each pipeline's sample message and its last trial run. They may be sensitive, so they live in memory only.
import { call } from "../api/client";
import type { PeekedMessage, Trial, TrialRequest } from "../api/types";
import { draftStore } from "./draft";
import { Store, useStore } from "./store";

export type Sample = Pick<TrialRequest, "body" | "attributes" | "results">;

export interface Bench {
  sample: Sample;
  trial?: Trial;
  /** The text that `trial` ran. */
  text?: string;
}

const untouched: Bench = { sample: { body: '{\n  "id": 1\n}', attributes: {}, results: {} } };
const trialStore = new Store({ benches: new Map<string, Bench>() });

const benchOf = (pipeline: string): Bench => trialStore.state.benches.get(pipeline) ?? untouched;

function update(pipeline: string, changes: Partial<Bench>): void {
  trialStore.update({ benches: new Map(trialStore.state.benches).set(pipeline, { ...benchOf(pipeline), ...changes }) });
}

export function useBench(pipeline: string): Bench {
  return useStore(trialStore, () => benchOf(pipeline));
}

export function changeSample(pipeline: string, changes: Partial<Sample>): void {
  update(pipeline, { sample: { ...benchOf(pipeline).sample, ...changes } });
}

export function takeAsSample(pipeline: string, { body, attributes }: PeekedMessage): void {
  const values = Object.entries(attributes).map(([name, { value }]): [string, string] => [name, value]);
  changeSample(pipeline, { body, attributes: Object.fromEntries(values) });
}

export async function runTrial(pipeline: string, perform: boolean): Promise<void> {
  const { text } = draftStore.state;
  const { sample } = benchOf(pipeline);
  const results = Object.fromEntries(Object.entries(sample.results).filter(([, result]) => result.trim()));
  update(pipeline, { trial: await call("POST /api/try", { ...sample, results, text, pipeline, perform }), text });
}
