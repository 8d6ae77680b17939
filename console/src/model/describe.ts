import { child, keysOf, textOf } from "./data";
import { parameter, parameterPlace, type Step } from "./flow";

const acronyms = /\b(sqs|http|s3|mqtt|id|url|arn|kms|fifo|fips|tls|ca|qos|sasl|sns)\b/g;

/** `sqs_send` reads as "SQS send". */
export function titleOf(name: string): string {
  const words = name.replaceAll("_", " ").replace(acronyms, (word) => word.toUpperCase());
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export function stepTitle(step: Step): string {
  const isTrigger = step.number === "";
  if (isTrigger) return step.name ? `${titleOf(step.name)} trigger` : "Choose a trigger";
  return textOf(child(step.place.value, "id")) || titleOf(step.name) || "Empty step";
}

/** One line that tells this step from others of its kind. */
export function stepSummary(step: Step): string {
  const description = textOf(child(step.place.value, "description"));
  if (description || !step.spec) return description;
  if (step.name === "http") {
    const method = textOf(parameter(step, "method")) || step.spec.fields.find((f) => f.name === "method")?.default;
    return `${method as string} ${textOf(parameter(step, "path") ?? parameter(step, "url"))}`;
  }
  for (const field of step.spec.fields.filter((each) => !each.secret)) {
    const { value } = parameterPlace(step, field);
    if (Array.isArray(value) && field.form === "whole") return `${value.length} ${field.name}`;
    const lines = (Array.isArray(value) ? value.map(textOf).join(" ") : textOf(value)).split("\n");
    const text = lines.find((line) => /^\s*[^\s/]|^\/[^/]/.test(line))?.trim() ?? keysOf(value).join(", ");
    if (text) return field.name === "every" ? `every ${text}` : text;
  }
  return "";
}
