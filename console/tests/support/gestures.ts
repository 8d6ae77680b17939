// What a user does again and again.
import { expect, type Locator, type Page } from "@playwright/test";

export function button(within: Page | Locator, name: string | RegExp): Locator {
  return within.getByRole("button", { name, exact: true });
}

export function field(within: Page | Locator, name: string): Locator {
  return within.getByLabel(name, { exact: true }).and(within.locator("input, select, textarea, [role=textbox]"));
}

export function cards(page: Page): Locator {
  return page.locator("button.node strong");
}

export function notifications(page: Page): Locator {
  return page.getByRole("log", { name: "Notifications" });
}

export async function visit(page: Page, name: string): Promise<void> {
  await page.getByRole("navigation", { name: "Main" }).getByRole("link", { name }).click();
}

export async function pick(page: Page, node: string): Promise<void> {
  await page.getByRole("combobox", { name: "Search nodes" }).fill(node);
  await page.keyboard.press("Enter");
  await expect(page.locator(".side-panel:focus-within")).toBeVisible();
}

export async function addStep(page: Page, node: string, slot = "Add a step at the end"): Promise<void> {
  await button(page, slot).click();
  await pick(page, node);
}

export async function confirm(page: Page, action: string): Promise<void> {
  await button(page.getByRole("dialog"), action).click();
  await expect(page.getByRole("dialog")).toBeHidden();
}

export async function deploy(page: Page): Promise<void> {
  await button(page, "Deploy…").click();
  await confirm(page, "Deploy");
}
