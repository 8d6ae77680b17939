import { useMemo, useSyncExternalStore } from "react";
import type { QueueId } from "../api/types";

export function link(...parts: string[]): string {
  return `#/${parts.map(encodeURIComponent).join("/")}`;
}

export function queueLink({ name, connection }: QueueId): string {
  return connection ? link("queues", name, connection) : link("queues", name);
}

export function go(address: string): void {
  location.hash = address;
}

function subscribe(listener: () => void): () => void {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

function decode(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

/** The parts of the address: `["queues", "orders"]`. */
export function routeOf(hash: string): string[] {
  return hash.slice(2).split("/").map(decode);
}

export function useRoute(): string[] {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  return useMemo(() => routeOf(hash), [hash]);
}
