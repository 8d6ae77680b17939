// The YAML that the repository shows to users, each as a whole file.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./program.mjs";

/** Paths from the root, at any depth under `folder`. */
function filesUnder(folder, pattern) {
  return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() ? filesUnder(path, pattern) : pattern.test(path) ? [path] : [];
  });
}

export const read = (path) => readFileSync(join(root, path), "utf8");
export const exampleFiles = filesUnder("examples", /\.yaml$/);
const pages = [...["README.md"].filter((path) => existsSync(join(root, path))), ...filesUnder("docs", /\.md$/), ...filesUnder("examples", /\.md$/)];

const indented = (text, spaces) => text.replace(/^(?=.)/gm, " ".repeat(spaces));

/** A list of steps gets a trigger that allows them, and a trigger gets a step. */
function wholeFile(sample) {
  const first = sample.match(/^[^#\s].*/m)[0];
  let pipeline = sample;
  if (first.startsWith("- ")) {
    pipeline = `steps:\n${indented(sample, 2)}`;
  } else if (!/^(trigger|steps|defaults):/.test(first)) {
    return sample;
  }
  if (!/^trigger:/m.test(pipeline)) pipeline += `trigger: {${/\brespond\b/.test(sample) ? "http: /in" : "sqs: in"}}\n`;
  if (!/^steps:/m.test(pipeline)) pipeline += "steps: [print]\n";
  const operation = sample.match(/^- use: (\S+)\n +with: \{(\w+):/m);
  const operations = operation ? `operations: {${operation[1]}: {params: [${operation[2]}], steps: [print]}}\n` : "";
  return `${operations}pipelines:\n  sample:\n${indented(pipeline, 4)}`;
}

/**
 * Each fenced `yaml` block of the pages, as `{where, text}`. docs/nodes.md holds the examples of the nodes' specs.
 * A block of another program's YAML is fenced as `yml`.
 */
export const samples = pages.flatMap((page) => {
  const markdown = read(page);
  return [...markdown.matchAll(/^( *)```yaml\n([^]*?)^ *```/gm)].map(({ 1: margin, 2: block, index }) => ({
    where: `${page}:${markdown.slice(0, index).split("\n").length}`,
    text: wholeFile(block.replace(new RegExp(`^${margin}`, "gm"), "")),
  }));
});
