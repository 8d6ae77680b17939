import { ApiError, call, faultOf } from "../api/client";
import type { Fault, Session } from "../api/types";
import { Store, useStore } from "./store";

interface SessionState {
  session?: Session;
  /** The token is missing or wrong. */
  locked: boolean;
  /** Why the last regular call failed. */
  trouble?: Fault;
}

export const sessionStore = new Store<SessionState>({ locked: false });

export async function refreshSession(): Promise<void> {
  sessionStore.update({ session: await call("GET /api/session"), locked: false });
}

export function noteTrouble(error: unknown): void {
  sessionStore.update({ trouble: faultOf(error), locked: error instanceof ApiError && error.status === 401 });
}

/** The polls whose last call failed. The trouble is over only once there are none. */
const failing = new Set<unknown>();

/** Calls `refresh` again and again, one call at a time, and not while the page is hidden or locked. Gives its stop. */
export function poll(milliseconds: number, refresh: () => Promise<void>): () => void {
  let stopped = false;
  const tick = async (): Promise<void> => {
    if (stopped) return void failing.delete(refresh);
    if (!document.hidden && !sessionStore.state.locked) {
      try {
        await refresh();
        failing.delete(refresh);
        if (failing.size === 0 && sessionStore.state.trouble) sessionStore.update({ trouble: undefined });
      } catch (error) {
        failing.add(refresh);
        noteTrouble(error);
      }
    }
    setTimeout(() => void tick(), milliseconds);
  };
  void tick();
  return () => void (stopped = true);
}

export function useReadOnly(): boolean {
  return useStore(sessionStore, (state) => state.session?.readOnly ?? true);
}

/** False under `millrace broker`. */
export function useHasFile(): boolean {
  return useStore(sessionStore, (state) => state.session?.mode === "run");
}
