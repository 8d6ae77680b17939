import { type ReactElement, useCallback } from "react";
import { call } from "../api/client";
import type { QueueId } from "../api/types";
import { formatDate, formatDuration } from "../model/format";
import { Copyable } from "../ui/CopyButton";
import { Facts } from "../ui/Facts";
import { FaultNotice } from "../ui/Notice";
import { useLoaded } from "../ui/useAction";

function readable(name: string, value: string): string {
  if (name.endsWith("Timestamp")) return formatDate(Number(value) * 1000);
  const isDuration = /(Seconds|Timeout|Period)$/.test(name) && Number(value) >= 60;
  return isDuration ? `${value} (${formatDuration(Number(value))})` : value;
}

export function QueueAttributes({ name, connection }: QueueId): ReactElement {
  const load = useCallback(
    () => call("POST /api/queues/attributes", { queue: { name, connection } }),
    [name, connection],
  );
  const { value, fault } = useLoaded(load);
  const attributes = Object.entries(value?.attributes ?? {}).filter(([key]) => !key.startsWith("Approximate"));
  return (
    <div className="stack">
      <h2>As it is now</h2>
      <FaultNotice fault={fault} />
      {value && <Copyable text={value.url} what="queue's URL" />}
      <Facts facts={attributes.map(([key, text]) => [key, readable(key, text)])} />
    </div>
  );
}
