// A worker for the `exec` step: one JSON line in, one JSON line out.
import { createInterface } from "node:readline";

for await (const line of createInterface({ input: process.stdin })) {
  const { id, body } = JSON.parse(line);
  const reply = Number.isFinite(body?.total)
    ? { body: { ...body, tax: Math.round(body.total * 20) / 100 } }
    : { error: "an order needs a numeric total" };
  console.log(JSON.stringify({ id, ...reply }));
}
