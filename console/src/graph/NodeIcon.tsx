import { AlarmClock, ArrowDownToLine, Binary, Blocks, Braces, Code, Eye, FileText, Funnel, Globe } from "lucide-react";
import { Info, List, type LucideIcon, OctagonX, PackageOpen, Printer, Radio, Repeat, Reply } from "lucide-react";
import { ScrollText, Send, Split, SquarePen, Terminal, Trash, Waypoints, Webhook, Zap } from "lucide-react";
import type { ReactElement } from "react";
import type { NodeSpec } from "../api/types";

/** A node that is not here gets a general icon. */
const icons: Record<string, LucideIcon> = {
  sqs: ArrowDownToLine,
  schedule: AlarmClock,
  s3_events: PackageOpen,
  kafka: Radio,
  mqtt: Radio,
  sqs_send: Send,
  sqs_receive: ArrowDownToLine,
  sqs_delete: Trash,
  sqs_visibility: Eye,
  sqs_attributes: Info,
  sqs_list: List,
  filter: Funnel,
  set: SquarePen,
  function: Code,
  switch: Split,
  for_each: Repeat,
  parallel: Waypoints,
  http: Globe,
  exec: Terminal,
  decode: Braces,
  encode: Binary,
  print: Printer,
  log: ScrollText,
  respond: Reply,
  fail: OctagonX,
  use: Blocks,
};

const hues: Record<string, string> = {
  SQS: "amber",
  Transform: "violet",
  Flow: "accent",
  HTTP: "blue",
  Code: "violet",
  Streams: "blue",
};

export function NodeIcon({ spec }: { spec?: NodeSpec }): ReactElement {
  const isWebhook = spec?.name === "http" && !spec.kind;
  const Icon = isWebhook ? Webhook : spec ? (icons[spec.name] ?? FileText) : Zap;
  return (
    <span className={`node-icon ${hues[spec?.category ?? ""] ?? "neutral"}`}>
      <Icon />
    </span>
  );
}
