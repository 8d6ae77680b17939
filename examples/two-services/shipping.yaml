# The second service. Start it at any time after checkout.yaml, and it catches up.
#
#   millrace run examples/two-services/shipping.yaml --console off

connections:
  default:
    # Checkout's embedded broker, which takes any keys. For Amazon SQS, keep only `region`.
    region: us-east-1
    endpoint: ${SQS_ENDPOINT:-http://127.0.0.1:9324}
    access_key_id: local
    secret_access_key: local

pipelines:
  shipping:
    trigger:
      sqs: {queue: paid-orders}
    steps:
      - filter: attributes.event === "order.paid"
      - function: |
          return { parcel: `P-${body.order}`, to: body.address };
      - print

tests:
  a paid order becomes a parcel, and other events are dropped:
    input:
      - {body: {order: 7, address: 1 Mill Lane}, attributes: {event: order.paid}}
      - {body: {order: 8}, attributes: {event: order.viewed}}
    expect:
      outcome: [succeeded, dropped]
      printed: [{parcel: P-7, to: 1 Mill Lane}]
