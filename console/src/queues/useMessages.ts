import { useCallback, useEffect, useState } from "react";
import { call, faultOf } from "../api/client";
import type { Fault, PeekedMessage, QueueId } from "../api/types";

interface Found {
  messages: PeekedMessage[];
  scanned: number;
  /** Where the scan goes on; nothing once it is at the end. */
  next?: number;
  fault?: Fault;
}

export interface Messages extends Found {
  loading: boolean;
  /** It holds all that the page should, and there are more. */
  isFull: boolean;
  loadMore: () => void;
}

const pageSize = 100;
export const maxMessages = 5000;
const maxCharacters = 64e6;

/** Reads a queue page by page, as far as has been asked for. For another queue or search, use it under a new key. */
export function useMessages({ name, connection }: QueueId, search: string): Messages {
  const [found, setFound] = useState<Found>({ messages: [], scanned: 0, next: 0 });
  const [wanted, setWanted] = useState(pageSize);
  const { messages, next, fault } = found;
  const characters = messages.reduce((sum, message) => sum + message.body.length, 0);
  const isFull = next !== undefined && (messages.length >= maxMessages || characters > maxCharacters);
  const loading = next !== undefined && messages.length < wanted && !fault && !isFull;

  useEffect(() => {
    if (!loading) return undefined;
    let isCurrent = true;
    call("POST /api/queues/peek", { queue: { name, connection }, from: next, search, limit: pageSize }).then(
      (page) =>
        isCurrent &&
        setFound((old) => ({
          messages: [...old.messages, ...page.messages],
          scanned: old.scanned + page.scanned,
          next: page.next,
        })),
      (error: unknown) => isCurrent && setFound((old) => ({ ...old, fault: faultOf(error) })),
    );
    return (): void => void (isCurrent = false);
  }, [name, connection, search, next, loading]);

  const loadMore = useCallback(() => setWanted(messages.length + pageSize), [messages.length]);
  return { ...found, loading, isFull, loadMore };
}
