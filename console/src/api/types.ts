// The HTTP API that src/admin serves. `Routes`, at the end, lists every call.
//
// Each call carries `Authorization: Bearer TOKEN`. A POST takes a JSON object, and every reply is one. Times are
// milliseconds since 1970. A failure is a status of 400 or more with an `ErrorReply`: 401 for a wrong token, 403 for a
// foreign Origin or Host or for a change in read-only mode, 409 for a conflict, 502 for a failure at AWS.

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };
export type Nothing = Record<string, never>;

export interface Fault {
  /** A category, such as `Queue Not Found`. */
  type: string;
  message: string;
  solution: string;
}

export interface ErrorReply {
  error: Fault;
}

export interface Session {
  /** Under `broker`, only `/api/session` and the `/api/queues` calls exist. */
  mode: "run" | "broker";
  version: string;
  readOnly: boolean;
  /** As given on the command line. */
  file?: string;
  /** Where HTTP triggers and the broker listen, as in `http://127.0.0.1:8080`, if they do. */
  httpUrl?: string;
  brokerUrl?: string;
}

// Specs: these mirror Field, FieldType and NodeInfo. What is false or empty may be left out.

export type FieldKind =
  | "text"
  | "boolean"
  | "integer"
  | "number"
  | "duration"
  | "rate"
  | "choice"
  | "url"
  | "value"
  | "expression"
  | "script"
  | "queue"
  | "connection"
  | "operation"
  | "steps"
  | "list"
  | "map"
  | "object";

export interface FieldType {
  kind: FieldKind;
  templated?: boolean;
  /** Durations are in seconds. */
  min?: number;
  max?: number;
  choices?: string[];
  /** For a list or a map. */
  element?: FieldType;
  /** For an object. */
  fields?: Field[];
}

export interface Field {
  name: string;
  help: string;
  type: FieldType;
  form?: "named" | "shorthand" | "whole" | "beside";
  required?: boolean;
  secret?: boolean;
  default?: Json;
  defaultNote?: string;
}

export interface NodeSpec {
  name: string;
  category: string;
  summary: string;
  example: string;
  fields: Field[];
  // The rest is for steps.
  kind?: "script" | "transform" | "branch" | "fan_out" | "action" | "batched_action";
  result?: string;
  fetches?: boolean;
}

export interface Specs {
  triggers: NodeSpec[];
  steps: NodeSpec[];
  /** What may stand beside a step's node: `id`, `timeout`, `on_error`... */
  stepSettings: Field[];
  /** The top level: `connections`, `queues`, `pipelines`, `operations`... */
  file: Field[];
}

// The file. The browser edits it, and the server takes and gives whole texts.
//
// In each text that the server gives, a secret is `hidden-secret-ID`, unless it is one `${NAME}`.
// In each text that it takes, it puts the secret back, but only where that word stands as a secret.

export interface Draft {
  text: string;
  /** The `version` that it was edited from. */
  base: string;
}

export interface FileState {
  /** What is on disk now. */
  text: string;
  /** Changes whenever the bytes on disk do. */
  version: string;
  /** False if it, or a file that it names, has changed since it was last loaded. */
  running: boolean;
  /** What Save last kept. It outlasts a restart. */
  draft?: Draft;
  /** What the last deploy replaced, while that can be rolled back. */
  previous?: string;
}

export interface Problem {
  /** Both count from 1. */
  line: number;
  column: number;
  severity: "error" | "warning";
  text: string;
}

export interface Deployed {
  file: FileState;
  /** Pipelines, by name. One that changed is in both. */
  stopped: string[];
  started: string[];
}

// Trial runs

export interface TrialRequest {
  text: string;
  pipeline: string;
  /** As the trigger would get it; the trigger's `encoding` decodes it. */
  body: string;
  attributes: Record<string, string>;
  /** Whether steps with side effects really run. */
  perform: boolean;
  /** JSON text by step number: what a step that is not performed gives. With none, the message stays as it is. */
  results: Record<string, string>;
}

/** Each is JSON text, so that long numbers keep their digits. */
export interface Snapshot {
  body: string;
  attributes: string;
  vars: string;
}

export type Outcome = "next" | "finished" | "dropped" | "failed";

/** One attempt of one step. */
export interface TrialStep {
  /** `2` is the second step, and `2.1` the first inside it. */
  number: string;
  label: string;
  input: Snapshot;
  output: Snapshot;
  outcome: Outcome;
  error?: Fault;
  milliseconds: number;
  /** False if it has side effects and was only shown. */
  performed: boolean;
  /** What its `{{ }}` gave, as JSON text. */
  arguments?: { expression: string; value: string }[];
  /** For a step with side effects: its settings with their templates filled in, as JSON text. */
  settings?: string;
}

export interface Trial {
  /** In the order in which they ended; the first 500. */
  steps: TrialStep[];
  truncated?: boolean;
  outcome: Outcome;
  error?: Fault;
  milliseconds: number;
}

// Watching. Counters only rise, until a reload restarts their pipeline; the browser works out rates.

export interface Counts {
  succeeded: number;
  dropped: number;
  failed: number;
}

export interface StepStatus extends Counts {
  number: string;
  /** The time of all of its attempts. */
  seconds: number;
}

export interface PipelineStatus extends Counts {
  name: string;
  /** `queue orders`, `POST /orders` */
  trigger: string;
  /** `polling` also stands for a trigger that listens or waits. */
  state: "starting" | "polling" | "paused" | "outage" | "failing" | "draining" | "stopped";
  /** The cause of `outage` or `failing`. */
  trouble?: Fault;
  /** These three only if it polls a queue. */
  held?: number;
  running?: number;
  /** From send to receive, summed over `count` messages. */
  age?: { count: number; seconds: number };
  steps: StepStatus[];
}

export interface Status {
  now: number;
  pipelines: PipelineStatus[];
  /** SQS requests since the start, in the 64 KB units that AWS bills; the embedded broker's count too. */
  billedRequests: number;
}

export interface Failure extends Fault {
  time: number;
  pipeline: string;
  /** The step's label; empty if none had started. */
  step: string;
  messageId: string;
}

// Connections and provisioning

export interface ConnectionTest {
  /** One line: what answered, and how many queues it has. A failure is an `ErrorReply`. */
  summary: string;
}

export interface QueueChange {
  connection: string;
  queue: string;
  action: "create" | "update" | "refuse";
  /** One line for each setting, or the reason for `refuse`. */
  details: string[];
  /** Something that the user must agree to, such as a shorter retention. */
  warning?: string;
}

export interface Plan {
  /** Queues that need no change are left out. */
  changes: QueueChange[];
  notes?: string[];
}

// Queues

export interface QueueId {
  /** Empty for the embedded broker. */
  connection: string;
  /** As SQS knows it, `.fifo` included. */
  name: string;
}

export interface QueueRow extends QueueId {
  visible: number;
  inFlight: number;
  delayed: number;
  /** The name of its dead-letter queue. */
  deadLetterQueue?: string;
  /** Why its depths are unknown; they are 0 then. */
  error?: Fault;
  /** These three only on the embedded broker. */
  oldestSeconds?: number;
  sent?: number;
  deleted?: number;
}

export interface QueueList {
  now: number;
  /** Every queue of the embedded broker, and the file's others, whose depths may be 30 seconds old. */
  queues: QueueRow[];
}

export interface PeekedMessage {
  id: string;
  /** Its place in a queue of the embedded broker. */
  position?: number;
  state: "visible" | "in_flight" | "delayed";
  body: string;
  /** A binary value is in base64. */
  attributes: Record<string, { type: string; value: string }>;
  sentAt: number;
  receiveCount: number;
  groupId?: string;
  /** For a dead letter: the name of the queue that it came from, and its last failure if that is still on record. */
  source?: string;
  failure?: Failure;
}

/**
 * One call looks at a bounded stretch of the queue, so that a long search never holds the engine up. The browser calls
 * again with `from` set to `next`. On AWS there is no `next`: a peek receives a sample and hands it back.
 */
export interface Scan {
  queue: QueueId;
  from?: number;
  /** Keeps the messages whose id, body or attribute values hold this text, in any ASCII case. */
  search?: string;
}

export interface Scanned {
  /** How many messages this call looked at. */
  scanned: number;
  /** Left out at the end of the queue. */
  next?: number;
}

export interface RedriveRequest extends Scan {
  /** Only these, in place of a scan. At most 1,000. */
  messages?: { id: string; position?: number }[];
  /** A queue's name on the same connection. With none, each message goes back to where it came from. */
  destination?: string;
}

export interface SendRequest {
  queue: QueueId;
  body: string;
  attributes: Record<string, string>;
  groupId?: string;
  dedupId?: string;
  delaySeconds?: number;
}

interface Call<Request, Reply> {
  request: Request;
  reply: Reply;
}

/** Read-only mode allows each GET, `check` of the file as it is, `attributes`, and `peek` on the embedded broker. */
export interface Routes {
  "GET /api/session": Call<undefined, Session>;
  "GET /api/specs": Call<undefined, Specs>;

  "GET /api/file": Call<undefined, FileState>;
  "POST /api/check": Call<{ text: string }, { problems: Problem[] }>;
  /** Save: keeps the draft, valid or not, and changes nothing that runs. With no `draft`, discards it. */
  "POST /api/draft": Call<{ draft?: Draft }, Nothing>;
  /**
   * Writes the file atomically, reloads, and discards the draft. 409 if the file's version is not `base`. After any
   * failure the old file is on disk and running.
   */
  "POST /api/deploy": Call<Draft, Deployed>;
  /** Deploys `previous`. 409 as above. */
  "POST /api/rollback": Call<{ base: string }, Deployed>;
  "POST /api/try": Call<TrialRequest, Trial>;

  "GET /api/pipelines": Call<undefined, Status>;
  /** The last 15 minutes, one every 5 seconds, oldest first and with no `steps`. */
  "GET /api/history": Call<undefined, { samples: Status[] }>;
  "POST /api/pipelines/pause": Call<{ name: string; paused: boolean }, Nothing>;
  /** Newest first; at most 100. */
  "GET /api/failures": Call<undefined, { failures: Failure[] }>;

  "POST /api/connections/test": Call<{ text: string; name: string }, ConnectionTest>;
  /** These two are for the text's managed queues on AWS. `apply` gives what it did, and counts as agreeing. */
  "POST /api/plan": Call<{ text: string }, Plan>;
  "POST /api/apply": Call<{ text: string }, Plan>;

  "GET /api/queues": Call<undefined, QueueList>;
  /** On the embedded broker. `attributes` are CreateQueue's. */
  "POST /api/queues/create": Call<{ name: string; attributes: Record<string, string> }, Nothing>;
  /** All that GetQueueAttributes gives. */
  "POST /api/queues/attributes": Call<{ queue: QueueId }, { url: string; attributes: Record<string, string> }>;
  "POST /api/queues/send": Call<SendRequest, { messageId: string }>;
  /** `limit` is at most 100. */
  "POST /api/queues/peek": Call<Scan & { limit: number }, Scanned & { messages: PeekedMessage[] }>;
  "POST /api/queues/redrive": Call<RedriveRequest, Scanned & { moved: number }>;
  "POST /api/queues/purge": Call<{ queue: QueueId }, Nothing>;
}
