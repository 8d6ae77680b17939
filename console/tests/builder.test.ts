import { writeFileSync } from "node:fs";
import type { Route } from "@playwright/test";
import { expect, fill, onDisk, sqs, test } from "./support/fixtures";
import { addStep, button, cards, confirm, deploy, field, notifications, pick, visit } from "./support/gestures";

const yaml = `# The shop.
queues:
  orders: {}      # from the web
  billing: {}

pipelines:
  process:
    trigger:
      sqs: {queue: orders}
    defaults: {timeout: 10s}
    steps:
      - filter: body.total > 0   # no refunds
      - set: {tax: body.total * 0.2}
      - sqs_send: billing
`;
const at = "/pipelines/process";

test("steps are added, moved and removed by keyboard or by dragging, and undone", async ({ page, millrace }) => {
  await millrace.run(yaml, { at });
  await button(page, "Step 1: Filter").focus();
  await page.keyboard.press("Alt+ArrowDown");
  await expect(button(page, "Step 2: Filter")).toBeFocused();
  await page.keyboard.press("Delete");
  await expect(cards(page)).toHaveText(["SQS trigger", "Set", "SQS send"]);
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await pick(page, "loop");
  await addStep(page, "print", "Add a step to “each item”");
  await expect(button(page, "Step 2.1: Print")).toBeVisible();

  await button(page, "Step 3: SQS send").hover();
  await page.mouse.down();
  const slot = await button(page, "Add a step to “each item”").boundingBox();
  await page.mouse.move(Number(slot?.x) + 11, Number(slot?.y) + 11, { steps: 12 });
  await page.mouse.up();
  await expect(button(page, "Step 2.2: SQS send")).toBeVisible();

  for (let count = 0; count < 5; count++) await page.keyboard.press("Control+z");
  await expect(page.getByText("Deployed", { exact: true })).toBeVisible();
  await button(page, "Redo").click();
  await expect(cards(page)).toHaveText(["SQS trigger", "Set", "Filter", "SQS send"]);
});

test("the focus goes into a step's panel, and always comes back to the graph", async ({ page, millrace }) => {
  await millrace.run(yaml, { at });
  await button(page, "Step 1: Filter").press("Enter");
  await expect(field(page, "Condition")).toBeFocused();
  await button(page, "Duplicate").press("Enter");
  await expect(button(page, "Step 2: Filter")).toBeFocused();
  await button(page, "Remove").press("Enter");
  await expect(button(page, "Step 1: Filter")).toBeFocused();
  await button(page, "Step 2: Set").click();
  await page.keyboard.press("Escape");
  await expect(page.getByRole("complementary")).toBeHidden();
});

test("a group of fields stays open while its only value is retyped", async ({ page, millrace }) => {
  await millrace.run(yaml, { at });
  await button(page, "Settings").click();
  await field(page, "Timeout").clear();
  await page.keyboard.type("5s");
  await expect(field(page, "Timeout")).toHaveValue("5s");
});

test("TLS shows as off until it is switched on", async ({ page, millrace }) => {
  await millrace.run(yaml, { at });
  await button(page, "SQS trigger").click();
  await button(page, "Change the trigger").click();
  await pick(page, "mqtt");
  await page.getByText("TLS", { exact: true }).click();
  await expect(field(page, "Enabled")).not.toBeChecked();
  await field(page, "Enabled").check();
  await button(page, "YAML").click();
  await expect(field(page, "YAML")).toContainText("tls: true");
});

test("a worker's variables are edited one by one, and those in the file stay hidden", async ({ page, millrace }) => {
  const worker = yaml.replace("sqs_send: billing", "exec: {command: [cat], workers: 1, env: {DB_PASS: hunter2}}");
  const service = await millrace.run(worker, { at });
  await button(page, "Step 3: Exec").click();
  await expect(field(page, "Value of DB_PASS")).toHaveValue(/^hidden-secret-/);
  await button(page.getByRole("group", { name: "Env" }), "Add").click();
  await field(page, "Value of name").fill("b");
  await deploy(page);
  expect(onDisk(service)).toBe(worker.replace("hunter2", "hunter2, name: b"));
});

test("forms and YAML stay in step, and problems appear on their field", async ({ page, millrace }) => {
  const service = await millrace.run(yaml, { at });
  await button(page, "Step 3: SQS send").click();
  await field(page, "Delay").fill("16m");
  await expect(field(page, "Delay")).toHaveAccessibleDescription(/15m/);
  await button(page, "Deploy…").click();
  await expect(page.getByRole("dialog")).toContainText("Mend these first");
  await expect(button(page, "Deploy")).toBeDisabled();
  await page.keyboard.press("Escape");
  await field(page, "Delay").fill("5s");

  await page.getByRole("tab", { name: "Settings" }).click();
  await expect(field(page, "Timeout")).toHaveAttribute("placeholder", "10s");
  await field(page, "On error").selectOption("run an error path");
  await addStep(page, "print", "Add a step to “on error”");
  await deploy(page);
  const written = "sqs_send:\n          queue: billing\n          delay: 5s\n        on_error:\n          - print:";
  expect(onDisk(service)).toBe(yaml.replace("sqs_send: billing", written));

  await button(page, "YAML").click();
  await field(page, "YAML").fill(yaml.replace("> 0", "> 7"));
  await expect(button(page, "Step 1: Filter")).toContainText("body.total > 7");
  await field(page, "YAML").fill(`${yaml}  broken: [`);
  await expect(page.getByText("The draft is not valid YAML.")).toBeVisible();
  await expect(button(page, "Step 1: Filter")).toBeVisible();
});

test("cases, assignments and a new queue are edited in their forms", async ({ page, millrace }) => {
  const service = await millrace.run(yaml, { at });
  await button(page, "Step 2: Set").click();
  await button(page, "Add").click();
  await field(page, "Name 2").fill("net");
  await page.keyboard.press("Enter");
  await field(page, "Value of net").fill("body.total");
  await addStep(page, "switch");
  await button(page, "Add").click();
  await field(page, "When").nth(1).fill("body.total >");
  await expect(field(page, "When").nth(1)).toHaveAccessibleDescription(/not valid JavaScript/);
  await field(page, "When").nth(1).fill("body.big");
  await button(page, "Remove Cases 1").click();
  await addStep(page, "send", "Add a step to “body.big”");
  await page.keyboard.type("review");
  await page.keyboard.press("Enter");
  await deploy(page);
  const cases =
    "      - switch:\n          - when: body.big\n            steps:\n              - sqs_send: review\n          - steps: []\n";
  expect(onDisk(service)).toBe(
    yaml.replace("0.2}", "0.2, net: body.total}").replace("billing: {}", "$&\n  review: {}") + cases,
  );
});

test("a peeked message is tried and completed from; effects are performed only if asked", async ({
  page,
  millrace,
}) => {
  const service = await millrace.run(yaml, { at });
  await button(page, "Pause").click();
  await expect(page.getByText("Paused", { exact: true })).toBeVisible();
  const url = (queue: string): object => ({ QueueUrl: `${service.broker}/000000000000/${queue}` });
  await sqs(service, "SendMessage", { ...url("orders"), DelaySeconds: 900, MessageBody: '{"total":10,"voucher":"A"}' });
  await button(page, "Try it").click();
  await button(page, "Peek one").click();
  await page.getByRole("dialog").getByRole("button", { name: / B · / }).click();

  await button(page, "Step 1: Filter").click();
  await field(page, "Condition").press("ControlOrMeta+a");
  await page.keyboard.type("body.vo");
  await page.getByRole("option", { name: /voucher/ }).click();
  await page.keyboard.type(' === "A"');
  await expect(button(page, "Step 1: Filter")).toContainText('body.voucher === "A"');

  await button(page, "Run").click();
  await expect(button(page, "Step 3: SQS send").getByLabel("Not performed")).toBeVisible();
  await page.getByRole("switch", { name: "Perform side effects" }).check();
  await button(page, "Run").click();
  await expect(button(page, "Step 3: SQS send").getByLabel("Succeeded")).toBeVisible();
  const { Messages } = await sqs(service, "ReceiveMessage", { ...url("billing"), MaxNumberOfMessages: 10 });
  expect(Messages).toMatchObject([{ Body: '{"total":10,"voucher":"A","tax":2}' }]);
  await button(page, "Resume").click();
  await expect(page.getByText("Running", { exact: true })).toBeVisible();
});

test("Save keeps a draft, Deploy refuses a file that changed, and a deploy rolls back", async ({ page, millrace }) => {
  const windows = yaml.replaceAll("\n", "\r\n");
  const service = await millrace.run(windows, { at });
  await button(page, "Step 1: Filter").click();
  await field(page, "Condition").fill("body.total > 5");
  await page.keyboard.press("Control+s");
  await expect(notifications(page)).toContainText("Saved the draft");
  await page.reload();
  await expect(button(page, "Step 1: Filter")).toContainText("body.total > 5");
  expect(onDisk(service)).toBe(windows);

  const theirs = `${windows}# theirs\r\n`;
  writeFileSync(service.file, theirs);
  await button(page, "Deploy…").click();
  await expect(page.getByRole("dialog")).toContainText("The file changed on disk");
  await expect(page.getByRole("group", { name: "Changes" })).toContainText("- # theirs");
  await expect(button(page, "Deploy")).toBeDisabled();
  await button(page, "Replace it anyway").click();
  await confirm(page, "Deploy");
  expect(onDisk(service)).toBe(windows.replace("> 0   #", "> 5 #"));

  await button(page, "Roll back").click();
  await confirm(page, "Roll back");
  expect(onDisk(service)).toBe(theirs);
  await expect(button(page, "Step 1: Filter")).toContainText("body.total > 0");
});

test("an edit that is made while a deploy is under way stays", async ({ page, millrace }) => {
  const service = await millrace.run(yaml, { at });
  const held = new Promise<Route>((resolve) => void page.route("**/api/deploy", resolve, { times: 1 }));
  await button(page, "Step 1: Filter").click();
  await field(page, "Condition").fill("body.total > 5");
  await button(page, "Deploy…").click();
  await button(page, "Deploy").click();
  await page.keyboard.press("Escape");
  await field(page, "Condition").fill("body.total > 6");
  await (await held).continue();
  await expect(notifications(page)).toContainText("Deployed");
  expect(onDisk(service)).toContain("body.total > 5");
  await expect(page.getByText("Unsaved changes")).toBeVisible();
  await deploy(page);
  expect(onDisk(service)).toContain("body.total > 6");
});

test("a file that was edited elsewhere is followed, and runs only once it is deployed", async ({ page, millrace }) => {
  const service = await millrace.run(yaml, { at });
  writeFileSync(service.file, `${yaml}      - print\n`);
  await expect(page.getByText("Changed on disk, not deployed")).toBeVisible();
  await expect(button(page, "Step 4: Print")).toBeVisible();
  await deploy(page);
  await fill(service, "orders", ['{"total":5}']);
  expect(await service.prints(1)).toEqual([{ total: 5, tax: 1 }]);
  await expect(page.getByText("Deployed", { exact: true })).toBeVisible();

  writeFileSync(service.file, `${yaml}  broken: [`);
  await expect(page.getByText("The draft is not valid YAML.")).toBeVisible();
  await expect(button(page, "Step 4: Print")).toBeVisible();
});

test("every node's form can be opened, and text reaches the engine as it was typed", async ({ page, millrace }) => {
  await millrace.run(yaml.replace("sqs_send: billing", "sqs_send: {queue: billing}"), { at });
  await button(page, "Step 3: SQS send").click();
  await button(page, "Try it").click();
  await field(page, "Sample body").fill('{"total":1}');
  for (const text of ["why? a: b, [c] #d", " 'é' \\n ", "null", "*{{ body.total }}"]) {
    await field(page, "Body").fill(text);
    await button(page, "Run").click();
    const sent = JSON.stringify(text.replace("{{ body.total }}", "1"));
    await expect(page.getByRole("group", { name: "Would run with" })).toContainText(`"body": ${sent}`);
  }
  await button(page, "Try it").click();

  await button(page, "Add a step before step 1").click();
  const nodes = await page.getByRole("dialog").getByRole("option").locator("strong").allTextContents();
  await page.keyboard.press("Escape");
  for (const node of nodes) {
    await addStep(page, node, "Add a step before step 1");
    await expect(page.getByRole("complementary").getByRole("heading")).toHaveText(node);
  }
  await expect(cards(page)).toHaveCount(nodes.length + 4);
});

test("the overview leads to each pipeline and queue, and an outage is announced", async ({ page, millrace }) => {
  const closed = await millrace.broker();
  await closed.stop();
  const service = await millrace.run(yaml.replace("sqs_send: billing", `http: ${closed.broker}`));
  for (let count = 0; count < 30; count++) {
    await sqs(service, "SendMessage", {
      QueueUrl: `${service.broker}/000000000000/orders`,
      MessageBody: '{"total":1}',
    });
  }
  await expect(page.getByRole("alert")).toContainText("An outage has paused polling in process");
  const overview = page.getByRole("region", { name: "Overview" });
  await overview.getByRole("link", { name: /^orders/ }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("orders");
  await visit(page, "Overview");
  await overview.getByRole("link", { name: /^process/ }).click();
  await expect(page.getByText("Waiting out an outage")).toBeVisible();
});
