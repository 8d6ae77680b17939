import type { Page } from "@playwright/test";
import { expect, onDisk, test } from "./support/fixtures";
import { addStep, button, confirm, deploy, field, notifications, pick, visit } from "./support/gestures";

async function newPipeline(page: Page, name: string, trigger: string): Promise<void> {
  await button(page, "Add to pipelines").click();
  await field(page, "Name").fill(name);
  await confirm(page, "Create");
  await button(page, "Choose a trigger").click();
  await pick(page, trigger);
}

test("from an empty file to a redriven dead letter", async ({ page, millrace }) => {
  const service = await millrace.run("");
  await expect(page.getByRole("heading", { name: "No pipelines yet" })).toBeVisible();

  await test.step("create a queue with dead letters", async () => {
    await visit(page, "Queues");
    await button(page, "New queue").click();
    await field(page, "Name").fill("orders");
    await field(page, "Visibility timeout").fill("1s");
    await field(page, "After").fill("2");
    await confirm(page, "Add to the draft");
    await expect(page.getByRole("row").filter({ hasText: "Not deployed" })).toHaveCount(2);
  });

  await test.step("build API, function, queue", async () => {
    await newPipeline(page, "intake", "api");
    await expect(field(page, "Path")).toHaveAttribute("aria-invalid", "true");
    await field(page, "Path").fill("/orders");
    await addStep(page, "function");
    await field(page, "Code").fill("body.total = body.price * 2;");
    await addStep(page, "send");
    await field(page, "Queue").click();
    await page.getByRole("option", { name: "orders", exact: true }).click();
  });

  await test.step("try it", async () => {
    await button(page, "Try it").click();
    await field(page, "Sample body").fill('{"price": 21}');
    await button(page, "Run").click();
    const drawer = page.getByRole("region", { name: "Try it" });
    await expect(drawer.getByRole("group", { name: "Output", exact: true })).toContainText('"total": 42');
    await button(drawer, /SQS send/).click();
    await expect(drawer.getByText("Not performed.")).toBeVisible();
    await button(page, "Try it").click();
  });

  await test.step("build queue, function, and deploy", async () => {
    await newPipeline(page, "process", "sqs");
    await field(page, "Queue").fill("orders");
    await addStep(page, "function");
    await field(page, "Code").fill('if (body.total > 100) throw new Error("too dear");');
    await addStep(page, "print");
    await button(page, "Deploy…").click();
    await expect(page.getByRole("group", { name: "Changes" })).toContainText("+ pipelines:");
    expect(onDisk(service)).toBe("");
    await confirm(page, "Deploy");
    expect(onDisk(service)).toContain("- sqs_send: orders");
  });

  await test.step("post messages, and see them counted", async () => {
    const [, http] = await service.logged(/http triggers listening on (http:\/\/[\d.:]+)/);
    for (const price of [5, 500]) {
      expect((await fetch(`${http}/orders`, { method: "POST", body: JSON.stringify({ price }) })).ok).toBe(true);
    }
    expect(await service.prints(1)).toEqual([{ price: 5, total: 10 }]);
    await expect(button(page, "Step 1: Function")).toContainText(/1 done.*2 failed/);
    await visit(page, "Watch");
    await expect(
      page
        .getByRole("row", { name: /^intake/ })
        .getByRole("cell")
        .nth(3),
    ).toHaveText("2");
    await expect(page.getByRole("table", { name: "Recent failures" })).toContainText(/Script Error.*too dear/i);
  });

  await test.step("mend the cause, find the dead letter and redrive it", async () => {
    await visit(page, "Queues");
    await expect(
      page
        .getByRole("row", { name: /^orders-dead/ })
        .getByRole("cell")
        .nth(2),
    ).toHaveText("1");
    await visit(page, "process");
    await button(page, "Step 1: Function").click();
    await field(page, "Code").fill("body.approved = true;");
    await deploy(page);

    await visit(page, "Queues");
    await page.getByRole("link", { name: "orders-dead" }).click();
    await expect(page.getByRole("table", { name: "Messages" })).toContainText("too dear");
    await button(page, /^Open /).click();
    await button(page, "Try it in process").click();
    await expect(field(page, "Sample body")).toContainText('"price":500');
    await page.goBack();
    await page.getByRole("checkbox", { name: /^Select [\da-f]{8}/ }).check();
    await button(page, "Redrive 1 selected…").click();
    await confirm(page, "Redrive");
    await expect(notifications(page)).toContainText("Moved 1 message");
    await expect(page.getByRole("heading", { name: "No dead letters" })).toBeVisible();
    expect((await service.prints(2))[1]).toEqual({ price: 500, total: 1000, approved: true });
  });
});
