import { call } from "../api/client";
import type { PeekedMessage, RedriveRequest } from "../api/types";

export interface Progress {
  scanned: number;
  moved: number;
}

const maxPerCall = 1000;

/**
 * Moves `selected`, or with none all that match the request's search, one stretch at a time. It looks at no more than
 * `total` messages, or one that fails again at once would keep it going for ever.
 */
export async function* redrive(
  request: RedriveRequest,
  selected: PeekedMessage[],
  total: number,
): AsyncGenerator<Progress> {
  let progress = { scanned: 0, moved: 0 };
  let from: number | undefined = 0;
  while (progress.scanned < total) {
    const batch = selected.slice(progress.scanned, progress.scanned + maxPerCall);
    const messages = batch.map(({ id, position }) => ({ id, position }));
    const part: Partial<RedriveRequest> = messages.length > 0 ? { messages, search: undefined } : { from };
    const reply = await call("POST /api/queues/redrive", { ...request, ...part });
    progress = { scanned: progress.scanned + (messages.length || reply.scanned), moved: progress.moved + reply.moved };
    yield progress;
    from = reply.next;
    // AWS has no cursor: there it goes on for as long as it finds something to move.
    const hasMore = request.queue.connection ? reply.moved > 0 : from !== undefined;
    if (messages.length === 0 && !hasMore) return;
  }
}
