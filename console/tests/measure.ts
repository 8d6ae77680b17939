// Measures the console at scale. It prints figures beside their targets, and fails only if a view does not work.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { Locator, Page } from "@playwright/test";
import { expect, fill, linkOf, type Service, sqs, test } from "./support/fixtures";
import { button, field, visit } from "./support/gestures";

function report(what: string, figure: string, target: string): void {
  console.log(`${what.padEnd(58)} ${figure.padStart(28)}   ${target}`);
}

function spread(times: number[]): string {
  const at = (share: number): string => times.sort((a, b) => a - b)[Math.round(share * (times.length - 1))].toFixed(0);
  return `median ${at(0.5)}, p95 ${at(0.95)} ms`;
}

/** The time between frames while `action` runs. */
async function frames(page: Page, action: () => Promise<void>): Promise<string> {
  const times = await page.evaluateHandle(() => {
    const stamps: number[] = [];
    const record = (time: number): void =>
      void (Object.isFrozen(stamps) || (stamps.push(time), requestAnimationFrame(record)));
    requestAnimationFrame(record);
    return stamps;
  });
  await action();
  return spread(
    await times.evaluate((stamps) =>
      Object.freeze(stamps)
        .slice(1)
        .map((time, index) => time - stamps[index]),
    ),
  );
}

async function scrolling(page: Page, over: Locator): Promise<string> {
  await over.hover();
  return frames(page, async () => {
    for (let count = 0; count < 80; count++) await page.mouse.wheel(0, 100);
  });
}

/** From each key to the frame that shows it. */
async function typing(page: Page, into: Locator, text: string): Promise<string> {
  await into.click();
  const times = await page.evaluateHandle(() => {
    const delays: number[] = [];
    const afterFrame = (from: number): unknown =>
      requestAnimationFrame(() => setTimeout(() => delays.push(performance.now() - from)));
    addEventListener("keydown", (event) => afterFrame(event.timeStamp), true);
    return delays;
  });
  await page.keyboard.type(text, { delay: 100 });
  return spread(await times.jsonValue());
}

/** With an empty cache, until `selector` is on the page; five times. */
async function coldLoad(page: Page, address: string, selector: string): Promise<string> {
  const session = await page.context().newCDPSession(page);
  const times: number[] = [];
  while (times.length < 5) {
    await page.goto("about:blank");
    await session.send("Network.clearBrowserCache");
    await page.goto(address, { waitUntil: "commit" });
    const time = await page.waitForFunction((wanted) => document.querySelector(wanted) && performance.now(), selector);
    times.push(Number(await time.jsonValue()));
  }
  return spread(times);
}

/** Of one core, over five seconds. */
async function cpuShare({ child }: Service): Promise<string> {
  const nanoseconds = (): number => Number(readFileSync(`/proc/${child.pid}/schedstat`, "utf8").split(" ")[0]);
  const before = nanoseconds();
  await sleep(5000);
  return `${((nanoseconds() - before) / 5e7).toFixed(2)}% of its thread`;
}

test("100 steps and 1,000 queues", async ({ page, millrace }) => {
  const steps = Array.from(
    { length: 100 },
    (_, index) => `      - set: {field${index}: body.total + ${index}} # note\n`,
  );
  const service = await millrace.run(
    `queues:\n  in: {}\npipelines:\n  long:\n    trigger: {sqs: in}\n    steps:\n${steps.join("")}`,
  );
  report("Load the overview", await coldLoad(page, linkOf(service), ".node"), "under 1000 ms");
  report(
    "Load a pipeline of 100 steps",
    await coldLoad(page, `${service.console}/#/pipelines/long`, ".node"),
    "under 1000 ms",
  );
  await fill(service, "in", ['{"total": 1}']);
  await button(page, "Step 1: Set").click();
  report(
    "100 steps: key to frame",
    await typing(page, field(page, "Value of field0"), " + 1234567890 + 1234567890"),
    "under 100 ms",
  );
  report(
    "100 steps: frames while panning",
    await scrolling(page, page.getByRole("region", { name: "Graph" })),
    "17 ms",
  );

  for (let count = 1; count < 1000; count++) await sqs(service, "CreateQueue", { QueueName: `queue-${count}` });
  await visit(page, "Queues");
  await expect(page.getByText("1,000 queues")).toBeVisible();
  report("1,000 queues: frames while scrolling", await scrolling(page, page.getByRole("rowgroup")), "17 ms");
  report(
    "1,000 queues: key to frame, filtering",
    await typing(page, field(page, "Filter queues"), "queue-99"),
    "under 100 ms",
  );
  await visit(page, "Watch");
  report("Cost to the engine, with 100 steps and 1,000 queues", await cpuShare(service), "under 5%");
});

test("a million messages", async ({ page, millrace }) => {
  const service = await millrace.broker({ args: ["--memory"] });
  await sqs(service, "CreateQueue", { QueueName: "deep" });
  await flood(service, "deep", 1_000_000);
  await fill(service, "deep", ["the needle"]);
  report(
    "Load a queue of a million",
    await coldLoad(page, `${service.console}/#/queues/deep`, ".row-link"),
    "under 1000 ms",
  );
  report("A million: frames while scrolling", await scrolling(page, page.getByRole("rowgroup")), "17 ms");
  await field(page, "Search messages").fill("needle");
  const start = Date.now();
  const during = await frames(page, async () => {
    await page.keyboard.press("Enter");
    await page.waitForFunction(() =>
      document.querySelector(".list-foot")?.textContent?.startsWith("1 found in 1,000,001"),
    );
  });
  report("A million: search to the last message", `${Date.now() - start} ms`, "");
  report("A million: frames while searching", during, "17 ms");
});

/** `fetch` would take a minute over so many calls, so they go down one socket. */
async function flood(service: Service, queue: string, count: number): Promise<void> {
  const MessageBody = JSON.stringify({ kind: "order", note: "x".repeat(170) });
  const Entries = Array.from({ length: 10 }, (_, index) => ({ Id: `m${index}`, MessageBody }));
  const body = JSON.stringify({ QueueUrl: queue, Entries });
  const { hostname, port, host } = new URL(service.broker);
  const head = `POST / HTTP/1.1\r\nHost: ${host}\r\nX-Amz-Target: AmazonSQS.SendMessageBatch\r\nContent-Type: application/x-amz-json-1.0\r\nContent-Length: ${body.length}\r\n\r\n`;
  const socket = connect(Number(port), hostname).resume();
  for (let sent = 0; sent < count; sent += 1000)
    if (!socket.write((head + body).repeat(100))) await once(socket, "drain");
  const depth = (): Promise<unknown> =>
    sqs(service, "GetQueueAttributes", { QueueUrl: queue, AttributeNames: ["All"] });
  await expect.poll(depth).toMatchObject({ Attributes: { ApproximateNumberOfMessages: String(count) } });
  socket.destroy();
}
