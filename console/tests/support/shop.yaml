# Orders, from the shop's API to billing and the warehouse.
queues:
  orders:
    visibility_timeout: 1s
    dead_letter: {queue: orders-dead, after: 2}
  orders-dead: {retention: 14d}
  billing: {}
  review: {}
  picking: {fifo: true}

pipelines:
  intake:
    trigger:
      http: {path: /orders}
    steps:
      - filter: body.total > 0 # refunds go another way
      - sqs_send: orders

  process:
    trigger:
      sqs: {queue: orders}
    defaults: {timeout: 10s}
    steps:
      - id: price
        function: |
          if (!body.country) {
            throw new Error("no country");
          }
          const rate = {DE: 0.19, FR: 0.2};
          body.tax = body.total * rate[body.country];
      - switch:
          - when: body.total > 900
            steps:
              - sqs_send: review
          - steps:
              - sqs_send: {queue: billing, attributes: {country: "{{ body.country }}"}}
                on_error:
                  - log: "billing failed: {{ error.type }}"
      - for_each:
          in: body.items
          steps:
            - sqs_send: {queue: picking, group_id: "{{ item.sku }}"}

  invoice:
    trigger:
      sqs: {queue: billing}
    steps:
      - set: {invoiced: true}
