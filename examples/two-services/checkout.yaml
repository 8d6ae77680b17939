# The first of two services that share nothing but a queue. Checkout goes on taking orders while shipping is down.
#
#   millrace run examples/two-services/checkout.yaml
#   curl http://127.0.0.1:8080/checkout -d '{"order": 7, "card": "4111", "address": "1 Mill Lane"}'

queues:
  paid-orders:
    dead_letter: {queue: paid-orders-dead, after: 5}
  paid-orders-dead: {retention: 14d}

pipelines:
  checkout:
    trigger:
      http: {path: /checkout}
    steps:
      - sqs_send:
          queue: paid-orders
          body: {order: "{{ body.order }}", address: "{{ body.address }}"}
          attributes: {event: order.paid}

tests:
  shipping is told what it needs, and nothing of the card:
    input: {body: {order: 7, card: "4111", address: 1 Mill Lane}}
    expect:
      sent:
        paid-orders:
          - body: {order: 7, address: 1 Mill Lane}
            attributes: {event: order.paid}
