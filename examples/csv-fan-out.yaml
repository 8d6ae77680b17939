# Each row of an uploaded CSV becomes a message, sent ten to a call. The upload is answered once all of them are queued.
#
#   millrace run examples/csv-fan-out.yaml
#   printf 'sku,quantity\n00412,3\n00977,0\n' | curl http://127.0.0.1:8080/stock --data-binary @-

queues:
  stock-changes: {}

pipelines:
  upload:
    trigger:
      http: {path: /stock, encoding: csv}
    steps:
      - set: {quantity: Number(body.quantity)}
      - filter: body.quantity !== 0
      - sqs_send: {queue: stock-changes}

  apply:
    trigger:
      sqs: {queue: stock-changes}
    steps:
      - print

tests:
  each row that changes something is a message:
    pipeline: upload
    input:
      body: |
        sku,quantity
        00412,3
        00977,0
        01020,-1
    expect:
      sent:
        stock-changes:
          - body: {sku: "00412", quantity: 3}
          - body: {sku: "01020", quantity: -1}

  a file with a ragged row is refused whole:
    pipeline: upload
    input:
      body: |
        sku,quantity
        00412,3
        00977,1,spare
    expect:
      reply: 400
      error: Decode Error
      sent: {stock-changes: []}
