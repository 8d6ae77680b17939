// What the running pipelines are doing, as rates and as a short history.
import { call } from "../api/client";
import type { Counts, PipelineStatus, Status } from "../api/types";
import { poll } from "./session";
import { Store } from "./store";

export interface Activity extends Counts {
  /** A second, over the last few. */
  rate: number;
  failureRate: number;
  /** In seconds: a step's mean time, or the mean age of a pipeline's messages. */
  mean?: number;
}

export interface LivePipeline {
  status: PipelineStatus;
  activity: Activity;
  steps: Map<string, Activity>;
}

export interface Moment {
  time: number;
  rate: number;
  failureRate: number;
  age: number;
  requestRate: number;
}

interface LiveState {
  pipelines: Map<string, LivePipeline>;
  history: Moment[];
  billedRequests: number;
}

/** Charts show this much, in milliseconds. */
export const historySpan = 15 * 60_000;
const samplesInRate = 4;
const longestGap = 10_000;

export const liveStore = new Store<LiveState>({ pipelines: new Map(), history: [], billedRequests: 0 });

export function extend<Point extends { time: number }>(history: Point[], point: Point): Point[] {
  return [...history.filter(({ time }) => time > point.time - historySpan), point];
}

/** A counter that fell was restarted. */
export function rateOf(now: number, before: number | undefined, seconds: number): number {
  return seconds > 0 && before !== undefined ? (now < before ? now : now - before) / seconds : 0;
}

const totalOf = (counts: Counts): number => counts.succeeded + counts.dropped + counts.failed;

function activityOf(now: Counts, before: Counts | undefined, seconds: number, mean?: number): Activity {
  const rate = rateOf(totalOf(now), before && totalOf(before), seconds);
  return { ...now, rate, failureRate: rateOf(now.failed, before?.failed, seconds), mean };
}

function meanSince(now: { count: number; seconds: number }, before = { count: 0, seconds: 0 }): number | undefined {
  return now.count > before.count ? Math.max(now.seconds - before.seconds, 0) / (now.count - before.count) : undefined;
}

function compare(status: PipelineStatus, before: PipelineStatus | undefined, seconds: number): LivePipeline {
  const oldSteps = new Map(before?.steps.map((step) => [step.number, step]));
  const steps = status.steps.map((step): [string, Activity] => {
    const old = oldSteps.get(step.number);
    const timed = { count: totalOf(step), seconds: step.seconds };
    const mean = meanSince(timed, old && { count: totalOf(old), seconds: old.seconds }) ?? meanSince(timed);
    return [step.number, activityOf(step, old, seconds, mean)];
  });
  const age = status.age && meanSince(status.age, before?.age);
  return { status, activity: activityOf(status, before, seconds, age), steps: new Map(steps) };
}

function between(oldest: Status, status: Status): { pipelines: LivePipeline[]; moment: Moment } {
  const seconds = (status.now - oldest.now) / 1000;
  const before = new Map(oldest.pipelines.map((each) => [each.name, each]));
  const pipelines = status.pipelines.map((each) => compare(each, before.get(each.name), seconds));
  const moment: Moment = {
    time: status.now,
    rate: pipelines.reduce((sum, { activity }) => sum + activity.rate, 0),
    failureRate: pipelines.reduce((sum, { activity }) => sum + activity.failureRate, 0),
    age: Math.max(0, ...pipelines.map(({ activity }) => activity.mean ?? 0)),
    requestRate: rateOf(status.billedRequests, oldest.billedRequests, seconds),
  };
  return { pipelines, moment };
}

async function serverHistory(): Promise<Moment[]> {
  const { samples: past } = await call("GET /api/history");
  return past.slice(1).map((status, index) => between(past[index] ?? status, status).moment);
}

let samples: Status[] = [];

export async function refreshPipelines(): Promise<void> {
  const status = await call("GET /api/pipelines");
  samples = [...samples.slice(1 - samplesInRate).filter(({ now }) => now > status.now - longestGap), status];
  const { pipelines, moment } = between(samples[0] ?? status, status);
  liveStore.update({
    pipelines: new Map(pipelines.map((each) => [each.status.name, each])),
    billedRequests: status.billedRequests,
  });
  // With one sample, the page has just been opened or has been hidden, and the server knows what happened meanwhile.
  liveStore.update({ history: samples.length > 1 ? extend(liveStore.state.history, moment) : await serverHistory() });
}

export function watchPipelines(): void {
  poll(1000, refreshPipelines);
}
