// A workload for `millrace run`, and the bookkeeping that shows whether anything was lost or reordered.
import assert from "node:assert/strict";
import { post, Sqs } from "../e2e/support/network.mjs";
import { until } from "../e2e/support/program.mjs";

/** Each order passes through a FIFO queue and a standard one. */
export const pipelines = `
queues:
  orders: {fifo: true, visibility_timeout: 2s}
  priced: {fifo: true}
  audit: {}
pipelines:
  intake:
    trigger: {http: /orders}
    steps:
      - function: if (!(body.total > 0)) throw new Error("total must be positive");
      - sqs_send: {queue: orders, group_id: "{{ body.caller }}"}
  price:
    trigger: {sqs: orders}
    steps:
      - set: {tax: body.total * 0.2}
      - sqs_send: audit
      - sqs_send: priced
`;

export class Ledger {
  next = 0;
  /** Orders that were answered with 200, and have not been seen on each queue yet. */
  owed = { "priced.fifo": new Set(), audit: new Set() };
  confirmed = 0;
  lastByCaller = new Map();

  /** Posts one order after the other from each of several callers, for as long as `goesOn(status)`. */
  async post(service, goesOn, padding = "") {
    const call = async (caller) => {
      for (let status = 200; goesOn(status); ) {
        const id = this.next++;
        ({ status } = await post(`${service.http}/orders`, { id, caller, total: 5, padding }).catch(() => ({})));
        if (status !== 200) continue;
        ++this.confirmed;
        for (const ids of Object.values(this.owed)) ids.add(id);
      }
    };
    await Promise.all([0, 1, 2, 3, 4, 5, 6, 7].map(call));
  }

  /** With no post under way: waits for the pipelines, and checks what they gave. */
  async settle(service) {
    const sqs = new Sqs(service.broker);
    const collect = async () => {
      const finished = (await sqs.depth("orders.fifo")) === 0;
      for (const [queue, ids] of Object.entries(this.owed)) {
        for (const { Body } of await sqs.take(queue)) {
          const { id, caller } = JSON.parse(Body);
          ids.delete(id);
          if (queue === "audit") continue;
          assert.ok(id > (this.lastByCaller.get(caller) ?? -1), `order ${id} came twice, or out of turn`);
          this.lastByCaller.set(caller, id);
        }
      }
      return finished;
    };
    await until("the orders to be worked off", collect, 300);
    for (const [queue, ids] of Object.entries(this.owed)) assert.deepEqual([...ids], [], `lost on the way to ${queue}`);
  }
}
