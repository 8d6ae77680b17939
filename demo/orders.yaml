queues:
  orders:
    dead_letter: {queue: orders-dead, after: 3}
  orders-dead:
    retention: 14d

pipelines:
  intake:
    description: Takes an order over HTTP, and answers once it is safely queued.
    trigger:
      http: {path: /orders}
    steps:
      - id: validate
        function: |
          if (!body.customer) throw new Error("an order needs a customer");
          if (!(body.total > 0)) throw new Error("total must be positive");
      - sqs_send: {queue: orders}

  process:
    description: Prices each order. One that keeps failing ends up in orders-dead.
    trigger:
      sqs:
        queue: orders
        backoff: {first: 1s, max: 1s}
    steps:
      - id: price
        function: |
          const rate = { DE: 0.19, FR: 0.2, GB: 0.2 }[body.country];
          if (rate === undefined) throw new Error("no tax rate for this country");
          body.tax = Math.round(body.total * rate * 100) / 100;
      - print: {}
