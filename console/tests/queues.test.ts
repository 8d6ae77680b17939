import { expect, fill, sqs, test } from "./support/fixtures";
import { button, confirm, field, notifications, visit } from "./support/gestures";

const args = ["--memory"];

test("under the broker: create, send, reveal as text, and purge", async ({ page, millrace }) => {
  await millrace.broker({ args });
  await expect(page.getByRole("navigation", { name: "Main" }).getByRole("link")).toHaveText(["Queues"]);
  await button(page, "New queue").click();
  await field(page, "Name").fill("jobs.fifo");
  await field(page, "Retention").fill("15d");
  await expect(button(page, "Create")).toBeDisabled();
  await field(page, "Retention").fill("2h");
  await confirm(page, "Create");
  await page.getByRole("link", { name: "jobs.fifo" }).click();
  await expect(page.getByRole("link", { name: "jobs-dead.fifo" })).toBeVisible();

  const markup = '<img src="x"><b>private</b>';
  await button(page, "Send a message").click();
  await field(page, "Body").fill(markup);
  await field(page, "Group ID").fill("g");
  await button(page, "Add an attribute").click();
  await field(page, "Attribute 1 name").fill("kind");
  await field(page, "Attribute 1 value").fill("private too");
  await confirm(page, "Send");
  await button(page, /^Open /).click();
  await expect(page.getByRole("complementary")).toContainText("kind");
  expect(await page.content()).not.toContain("private");
  await button(page, "Reveal").click();
  await expect(page.getByRole("group", { name: "Body" })).toHaveText(markup);
  await expect(page.getByRole("complementary")).toContainText("private too");
  await button(page, "Close the panel").press("Escape");
  await expect(button(page, /^Open /)).toBeFocused();

  await button(page, "Purge…").click();
  await field(page, "Type the queue's name to confirm").fill("jobs.fifo");
  await confirm(page, "Purge");
  await expect(page.getByRole("heading", { name: "No messages" })).toBeVisible();
  await page.getByRole("tab", { name: "Settings" }).click();
  await expect(page.getByText("7200 (2h)")).toBeVisible();
});

test("a long queue is paged and searched, and what matches is moved", async ({ page, millrace }) => {
  const service = await millrace.broker({ args });
  for (const QueueName of ["long", "picked"]) await sqs(service, "CreateQueue", { QueueName });
  await fill(
    service,
    "long",
    Array.from({ length: 600 }, (_, index) => `${index % 4 ? "hay" : "Needle"} ${index}`),
  );
  await page.getByRole("link", { name: "long" }).click();
  await expect(page.getByText("100 of 600 messages")).toBeVisible();
  await page.getByRole("rowgroup").evaluate((rows) => rows.scrollTo(0, rows.scrollHeight));
  await expect(page.getByText("200 of 600 messages")).toBeVisible();
  expect(await page.getByRole("row").count()).toBeLessThan(60);

  await field(page, "Search messages").fill("needle");
  await page.keyboard.press("Enter");
  await expect(page.getByText(/^100 found in/)).toBeVisible();
  await button(page, "Move matching…").click();
  await field(page, "To").selectOption("picked");
  await confirm(page, "Move");
  await expect(notifications(page)).toContainText("Moved 150 messages");
  await expect(page.getByText("Searched 450 messages")).toBeVisible();
});

test("a redrive that failed is tried again on the same messages", async ({ page, millrace }) => {
  const service = await millrace.run("queues: {orders: {dead_letter: {queue: dead, after: 1}}, dead: {}}");
  // These were never in another queue, so there is none to send them back to.
  await fill(service, "dead", ["a", "b", "c"]);
  await visit(page, "Queues");
  await page.getByRole("link", { name: "dead", exact: true }).click();
  await page
    .getByRole("checkbox", { name: /^Select [\da-f]{8}/ })
    .first()
    .check();
  await button(page, "Redrive 1 selected…").click();
  await button(page, "Redrive").click();
  await expect(page.getByRole("alert")).toContainText("Choose a destination");
  await field(page, "To").selectOption("orders");
  await confirm(page, "Redrive");
  await expect(notifications(page)).toHaveText("Moved 1 message");
});
