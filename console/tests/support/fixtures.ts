// Starts the real program for a test, and opens its console.
import { readFileSync } from "node:fs";
import { test as base, expect, type Page } from "@playwright/test";
import * as program from "../../../tests/e2e/support/program.mjs";

export interface Service {
  child: { pid: number };
  console: string;
  broker: string;
  file: string;
  stderr: string;
  logged(pattern: RegExp): Promise<string[]>;
  prints(count: number): Promise<unknown[]>;
  stop(): Promise<unknown>;
}

interface Options {
  args?: string[];
  env?: Record<string, string>;
  /** The page to open, such as `/queues`. */
  at?: string;
}

interface Millrace {
  run(yaml: string, options?: Options): Promise<Service>;
  broker(options?: Options): Promise<Service>;
}

export function linkOf(service: Service): string {
  return /https?:\S+token=[\w-]+/.exec(service.stderr)?.[0] ?? "the log has no link";
}

export function onDisk(service: Service): string {
  return readFileSync(service.file, "utf8");
}

/** Calls the broker as an SDK would. */
export async function sqs(service: Service, action: string, request: object): Promise<Record<string, unknown>> {
  const headers = { "Content-Type": "application/x-amz-json-1.0", "X-Amz-Target": `AmazonSQS.${action}` };
  const reply = await fetch(service.broker, { method: "POST", headers, body: JSON.stringify(request) });
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}

export async function fill(service: Service, queue: string, bodies: string[]): Promise<void> {
  for (let sent = 0; sent < bodies.length; sent += 10) {
    const Entries = bodies.slice(sent, sent + 10).map((MessageBody, index) => ({ Id: `m${index}`, MessageBody }));
    await sqs(service, "SendMessageBatch", { QueueUrl: `${service.broker}/000000000000/${queue}`, Entries });
  }
}

/** Any script error, breach of the content security policy or request to another host fails the test. */
function collectComplaints(page: Page): string[] {
  const complaints: string[] = [];
  page.on("pageerror", (error) => complaints.push(String(error.stack)));
  page.on("console", (message) => {
    if (message.type() === "error" && !message.text().startsWith("Failed to load")) complaints.push(message.text());
  });
  page.on("request", (request) => {
    if (new URL(request.url()).hostname !== "127.0.0.1") complaints.push(`requested ${request.url()}`);
  });
  return complaints;
}

export const test = base.extend<{ millrace: Millrace }>({
  millrace: async ({ page }, use) => {
    const complaints = collectComplaints(page);
    const cleanUps: (() => unknown)[] = [];
    const context = { after: (cleanUp: () => unknown) => cleanUps.unshift(cleanUp) };
    const open = async (service: Service, at?: string): Promise<Service> => {
      await page.goto(linkOf(service));
      await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
      if (at) await page.evaluate((hash) => (location.hash = hash), at);
      return service;
    };
    await use({
      run: async (yaml, options) => open(await program.run(context, yaml, options), options?.at),
      broker: async (options) => open(await program.broker(context, options), options?.at),
    });
    for (const cleanUp of cleanUps) await cleanUp();
    expect(complaints).toEqual([]);
  },
});

export { expect };
