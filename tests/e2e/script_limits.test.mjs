import assert from "node:assert/strict";
import { test } from "node:test";
import { post } from "./support/network.mjs";
import { run } from "./support/program.mjs";

test("a script that allocates without end fails its message, and the process goes on", async (t) => {
  const service = await run(
    t,
    `pipelines:
  grow:
    trigger: {http: /grow}
    steps:
      - function: |
          const all = [];
          while (all.length < body.arrays) all.push(new Array(1e6).fill(all.length));
          return all.length;
      - respond`,
  );
  const greedy = await post(`${service.http}/grow`, { arrays: 1e9 });
  assert.equal(greedy.json.error.type, "Limit Exceeded");
  assert.equal((await post(`${service.http}/grow`, { arrays: 2 })).text, "2");
  assert.equal(await service.stop(), 0);
});
