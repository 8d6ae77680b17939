import assert from "node:assert/strict";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { post } from "./support/network.mjs";
import { folder, millrace, run } from "./support/program.mjs";

test("the starter file checks, passes its tests and runs", async (t) => {
  const cwd = folder(t);
  assert.match((await millrace(["init"], { cwd })).stdout, /millrace run millrace.yaml/);
  const checked = await millrace(["check", "millrace.yaml"], { cwd });
  assert.deepEqual([checked.status, checked.stderr], [0, ""]);
  assert.match((await millrace(["test", "millrace.yaml"], { cwd })).stdout, /2 passed, 0 failed/);

  const service = await run(t, readFileSync(join(cwd, "millrace.yaml")));
  await post(`${service.http}/orders`, { id: 1, total: 50 });
  assert.deepEqual(await service.prints(1), [{ id: 1, total: 50, tax: 10 }]);
});

test("it goes into a folder that is named, and never overwrites", async (t) => {
  const cwd = folder(t, { "millrace.yaml": "mine", "shop/notes": "" });
  symlinkSync("target.yaml", join(cwd, "link.yaml"));
  for (const [args, cause] of [
    [[], /millrace.yaml: File exists.*another name/],
    [["link.yaml"], /File exists/],
    [["nowhere/a.yaml"], /folder exists/],
  ]) {
    const { status, stderr } = await millrace(["init", ...args], { cwd });
    assert.equal(status, 2);
    assert.match(stderr, cause);
  }
  assert.equal(readFileSync(join(cwd, "millrace.yaml"), "utf8"), "mine");
  assert.ok(!existsSync(join(cwd, "target.yaml")));
  assert.equal((await millrace(["init", "shop"], { cwd })).status, 0);
  assert.ok(existsSync(join(cwd, "shop/millrace.yaml")));
});
