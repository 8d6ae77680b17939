import { call } from "../api/client";
import { openFile } from "../state/file";
import { watchPipelines } from "../state/live";
import { watchQueues } from "../state/queues";
import { sessionStore } from "../state/session";

/** Unlocking again, after the program was restarted, keeps the draft. */
export async function connect(): Promise<void> {
  const session = await call("GET /api/session");
  const isFirst = !sessionStore.state.session;
  sessionStore.update({ locked: false, trouble: undefined });
  if (isFirst && session.mode === "run") {
    await openFile();
    watchPipelines();
  }
  if (isFirst) watchQueues();
  sessionStore.update({ session });
}
