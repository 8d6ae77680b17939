// The manual says what the program does.
import assert from "node:assert/strict";
import { test } from "node:test";
import { folder, millrace } from "./support/program.mjs";
import { read, samples } from "./support/yaml_samples.mjs";

test("docs/nodes.md is what the specs give; if not, run `millrace schema --markdown > docs/nodes.md`", async () => {
  const { stdout } = await millrace(["schema", "--markdown"]);
  assert.equal(read("docs/nodes.md"), stdout);
});

/** What a sample's variables are set to, by the form that their names suggest. */
function variablesFor(text) {
  const names = [...text.matchAll(/\$\{(\w+)\}/g)].map(([, name]) => name);
  const valueOf = (name) => (/URL|ENDPOINT/.test(name) ? "https://example.com/123456789012/name" : "value");
  return Object.fromEntries(names.map((name) => [name, valueOf(name)]));
}

test("every YAML sample is valid, and its tests pass", async (t) => {
  assert.ok(samples.length > 30);
  const faults = [];
  for (const { where, text } of samples) {
    const scripts = [...text.matchAll(/\bfile: ([\w./-]+\.js)/g)].map(([, path]) => [path, ""]);
    const cwd = folder(t, { ...Object.fromEntries(scripts), "sample.yaml": text });
    for (const command of /^tests:/m.test(text) ? ["check", "test"] : ["check"]) {
      const { status, stdout, stderr } = await millrace([command, "sample.yaml"], { cwd, env: variablesFor(text) });
      if (status !== 0) faults.push(`${where}\n${text}${stderr}${stdout}`);
    }
  }
  assert.ok(faults.length === 0, faults.join("\n"));
});

test("docs/testing.md names every key of a test", async () => {
  const keys = new Set();
  const collect = (schema) => {
    if (typeof schema !== "object" || schema === null) return;
    for (const key of Object.keys(schema.properties ?? {})) keys.add(key);
    Object.values(schema).forEach(collect);
  };
  collect(JSON.parse((await millrace(["schema"])).stdout).properties.tests);
  assert.ok(keys.has("not_logged"));
  const page = read("docs/testing.md");
  assert.deepEqual([...keys].filter((key) => !new RegExp(`[\`{ ]${key}[\`:,}]`).test(page)), []);
});
