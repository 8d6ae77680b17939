// Takes a picture of every view, light and dark, into test-results/screenshots.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "@playwright/test";
import { expect, fill, type Service, test } from "./support/fixtures";
import { addStep, button, confirm, field, pick, visit } from "./support/gestures";

function order(id: number): string {
  const country = id % 211 === 0 ? undefined : id % 2 ? "DE" : "FR";
  return JSON.stringify({ id, country, total: 100 * (1 + (id % 10)), items: [{ sku: `A-${id % 40}` }] });
}

/** Sends orders until what it gives is called. */
function keepBusy(service: Service): () => Promise<void> {
  let busy = true;
  const sending = (async () => {
    for (let id = 1, tick = 0; busy; tick++) {
      await fill(
        service,
        "orders",
        Array.from({ length: 40 + 15 * Math.sin(tick / 12) }, () => order(id++)),
      );
      await sleep(100);
    }
  })();
  return () => ((busy = false), sending);
}

async function shoot(page: Page, name: string): Promise<void> {
  await page.mouse.move(0, 0);
  await sleep(400);
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: `test-results/screenshots/${name}-${colorScheme}.png`, animations: "disabled" });
  }
}

async function shootDialog(page: Page, opener: string | RegExp, name: string): Promise<void> {
  await button(page, opener).click();
  await expect(page.getByRole("dialog")).toBeVisible();
  await shoot(page, name);
  await page.keyboard.press("Escape");
}

test("a busy shop", async ({ page, millrace }) => {
  const stop = keepBusy(await millrace.run(readFileSync("tests/support/shop.yaml", "utf8")));
  await sleep(5000);
  await shoot(page, "overview");

  await visit(page, "process");
  await button(page, "Step 1: price").click();
  await shoot(page, "builder");
  await shootDialog(page, "Add a step at the end", "palette");
  await button(page, "Step 2.2: SQS send").click();
  await button(page, "Try it").click();
  await field(page, "Sample body").fill(JSON.stringify(JSON.parse(order(7)), null, 2));
  await button(page, "Run").click();
  await shoot(page, "try");
  await button(page, "Try it").click();
  await field(page, "Delay").fill("20m");
  await field(page, "Group ID").pressSequentially("{{ body.");
  await shoot(page, "problem");
  await visit(page, "YAML");
  await shoot(page, "yaml");
  await visit(page, "process");
  await field(page, "Group ID").fill("");
  await field(page, "Delay").fill("5s");
  await shootDialog(page, "Deploy…", "deploy");
  await button(page, "Deploy…").click();
  await confirm(page, "Discard the draft");

  await visit(page, "Queues");
  await shoot(page, "queues");
  await shootDialog(page, "New queue", "new-queue");
  await page.getByRole("link", { name: "orders-dead" }).click();
  await button(page, /^Open /)
    .nth(1)
    .click();
  await button(page, "Reveal").click();
  await shoot(page, "dead-letters");
  await shootDialog(page, /^Redrive/, "redrive");
  await shootDialog(page, "Send a message", "send");
  await page.getByRole("tab", { name: "Settings" }).click();
  await shoot(page, "queue-settings");
  await visit(page, "Watch");
  await sleep(15_000);
  await shoot(page, "watch");
  await stop();
});

test("a fresh start", async ({ page, millrace }) => {
  await millrace.run("");
  await shoot(page, "empty");
  await button(page, "New pipeline").click();
  await field(page, "Name").fill("intake");
  await confirm(page, "Create");
  await shoot(page, "new-pipeline");
  await button(page, "Choose a trigger").click();
  await pick(page, "sqs");
  await field(page, "Queue").fill("orders");
  await shoot(page, "trigger");
  await addStep(page, "parallel");
  await addStep(page, "switch");
  await button(page, "YAML").click();
  await shoot(page, "beside-yaml");
  await page.getByRole("tab", { name: "Settings" }).click();
  await shoot(page, "settings");
  await visit(page, "Connections");
  await button(page, "New connection").click();
  await field(page, "Name").fill("production");
  await confirm(page, "Create");
  await field(page, "Region").fill("eu-west-1");
  await page.getByRole("tab", { name: "IAM role" }).click();
  await field(page, "Role ARN").fill("arn:aws:iam::123456789012:role/orders");
  await button(page, "Generate an external ID").click();
  await shoot(page, "connection");
  await page.evaluate(() => localStorage.clear());
  await expect(field(page, "Token")).toBeVisible();
  await shoot(page, "locked");
});
