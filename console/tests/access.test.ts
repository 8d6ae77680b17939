import { expect, linkOf, onDisk, sqs, test } from "./support/fixtures";
import { button, confirm, deploy, field, visit } from "./support/gestures";

const pipeline = "pipelines:\n  tick:\n    trigger: {schedule: 1h}\n    steps: [print]\n";

test("it is locked until it has the token, which leaves the address", async ({ page, millrace }) => {
  const service = await millrace.run(pipeline);
  expect(page.url()).not.toContain("token");
  await page.evaluate(() => localStorage.clear());
  await page.reload();
  await field(page, "Token").fill("wrong");
  await button(page, "Unlock").click();
  await expect(page.getByRole("alert")).toBeVisible();
  await field(page, "Token").fill(` ${linkOf(service)} `);
  await button(page, "Unlock").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Overview");

  await service.stop();
  await expect(page.getByRole("alert")).toContainText("Millrace does not answer");
});

test("read-only mode shows everything and offers no change", async ({ page, millrace }) => {
  await millrace.run(pipeline, { args: ["--read-only"], at: "/pipelines/tick" });
  await button(page, "Schedule trigger").click();
  await expect(field(page, "Every")).toHaveValue("1h");
  await expect(field(page, "Every")).toBeDisabled();
  await expect(button(page, /Deploy|Save|Pause|Try it|^Add/)).toHaveCount(0);
});

test("a connection is made, tested and given a queue, and secrets stay out of the page", async ({ page, millrace }) => {
  const remote = await millrace.broker({ args: ["--memory"] });
  const old = `connections:\n  old: {region: us-east-1, endpoint: "${remote.broker}", access_key_id: AKIDOLD, secret_access_key: hunter2}\n`;
  const service = await millrace.run(old + pipeline, { env: { KEY: "k", SECRET: "s" }, at: "/yaml" });
  await expect(field(page, "YAML")).toContainText("hidden-secret");
  expect(await page.content()).not.toContain("hunter2");

  await visit(page, "Connections");
  await button(page, "New connection").click();
  await field(page, "Name").fill("aws");
  await confirm(page, "Create");
  await expect(page.getByRole("region", { name: "Connection aws" })).toBeVisible();
  await field(page, "Region").fill("us-east-1");
  await field(page, "Endpoint").fill(remote.broker);
  await page.getByRole("tab", { name: "IAM role" }).click();
  await field(page, "Role ARN").fill("arn:aws:iam::123456789012:role/orders");
  await button(page, "Generate an external ID").click();
  await expect(page.getByRole("group", { name: "Trust policy" })).toContainText(
    /123456789012:root.*"millrace-\w{32}"/s,
  );
  await expect(field(page, "External ID")).toHaveValue("AWS_EXTERNAL_ID");
  await expect(page.getByText(/^AWS_EXTERNAL_ID=millrace-\w{32}$/)).toBeVisible();
  await page.getByRole("tab", { name: "Access key" }).click();
  await button(page, "Use only this").click();
  await field(page, "Access key ID").fill("KEY");
  await field(page, "Secret access key").fill("${SECRET}");
  await button(page, "Test").click();
  await expect(page.getByText("It works.")).toBeVisible();

  await visit(page, "Queues");
  await button(page, "New queue").click();
  await field(page, "Name").fill("far");
  await field(page, "Where").selectOption("aws");
  await confirm(page, "Add to the draft");
  await button(page, "Deploy…").click();
  await button(page, "Apply on AWS").click();
  await expect(page.getByText("Applied 2 changes on AWS.")).toBeVisible();
  await page.keyboard.press("Escape");
  expect((await sqs(remote, "ListQueues", {})).QueueUrls).toHaveLength(2);
  await deploy(page);
  expect(onDisk(service)).toContain(old);
  expect(onDisk(service)).toContain("secret_access_key: ${SECRET}");

  await sqs(remote, "SendMessage", { QueueUrl: `${remote.broker}/000000000000/far`, MessageBody: "hello" });
  await page.getByRole("link", { name: "far", exact: true }).click();
  await button(page, "Peek anyway").click();
  await expect(button(page, /^Open /)).toHaveCount(1);
});
