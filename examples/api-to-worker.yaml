# An API that answers as soon as the work is safely queued, and a worker that does it.
#
#   millrace run examples/api-to-worker.yaml
#   curl http://127.0.0.1:8080/orders -d '{"id": 1, "country": "DE", "total": 100}'

queues:
  orders:
    dead_letter: {queue: orders-dead, after: 5}
  orders-dead: {retention: 14d}

pipelines:
  api:
    trigger:
      http: {path: /orders}
    steps:
      - function: |
          if (!(body.total > 0)) throw new Error("total must be positive");
      - sqs_send: {queue: orders}
        into: queued
      - respond: {status: 202, body: {job: "{{ vars.queued.messageId }}"}}

  worker:
    trigger:
      sqs: {queue: orders, backoff: {first: 30s, max: 15m}}
    steps:
      - id: price
        function: |
          const percent = { DE: 19, FR: 20 }[body.country];
          if (percent === undefined) throw new Error("no tax rate for this country");
          body.tax = Math.round(body.total * percent) / 100;
      - print

tests:
  an order is accepted, and then priced:
    pipeline: api
    also_run: [worker]
    input: {body: {id: 1, country: DE, total: 100}}
    expect:
      reply: 202
      printed: [{id: 1, country: DE, total: 100, tax: 19}]

  a wrong order is refused, and nothing is queued:
    pipeline: api
    input: {body: {id: 2, total: -5}}
    expect:
      reply: {status: 422, contains: total must be positive}
      outcome: failed
      sent: {orders: []}

  an order that cannot be priced is dead-lettered after five tries:
    pipeline: worker
    input: {body: {id: 3, country: XX, total: 10}}
    expect:
      error: {step: price, message: no tax rate}
      deliveries: 5
      left:
        orders-dead: [{contains: {id: 3}}]
