const whole = new Intl.NumberFormat("en");
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const calendar = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

const units: [name: string, seconds: number][] = [
  ["d", 86_400],
  ["h", 3600],
  ["m", 60],
  ["s", 1],
  ["ms", 1e-3],
  ["µs", 1e-6],
];

export const formatCount = (count: number): string => whole.format(count);
export const formatShort = (count: number): string => compact.format(count < 10 ? Number(count.toFixed(1)) : count);
export const formatRate = (perSecond: number): string => `${formatShort(perSecond)}/s`;
export const formatClock = (time: number): string => clock.format(time);
export const formatDate = (time: number): string => calendar.format(time);

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** In its largest unit, as the file would have it: `30s`, `4d`. */
export function formatDuration(seconds: number): string {
  const [name, size] = units.find(([, each]) => seconds >= each) ?? ["s", 1];
  const count = seconds / size;
  return `${Number(count.toFixed(count < 10 ? 1 : 0))}${name}`;
}

/** In seconds; a bare number is seconds too. */
export function parseDuration(text: string): number | undefined {
  const [, count, unit] = /^(\d+(?:\.\d+)?) *([a-z]*)$/.exec(text.trim().toLowerCase()) ?? [];
  const size = units.find(([name]) => name === (unit || "s"))?.[1];
  return count && size ? Number(count) * size : undefined;
}

export function formatSize(text: string): string {
  const bytes = new TextEncoder().encode(text).length;
  return bytes < 1024 ? `${bytes} B` : `${formatShort(bytes / 1024)} KiB`;
}
