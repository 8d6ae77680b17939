# The steps decide what becomes of each message: a finished export is acknowledged, and one that is still running is put
# off and asked about again. A message that no step deletes comes back.
#
#   EXPORTS_URL=https://exports.example.com millrace run examples/manual-acknowledgement.yaml
#   millrace queue send exports '{"export": 12}' --endpoint http://127.0.0.1:9324

queues:
  exports:
    dead_letter: {queue: exports-dead, after: 20}
  exports-dead: {retention: 14d}

pipelines:
  collect:
    trigger:
      sqs: {queue: exports, auto_delete: false}
    steps:
      - id: ask
        http: "${EXPORTS_URL:-http://127.0.0.1:8081}/exports/{{ body.export }}"
        into: status
      - switch:
          - when: vars.status.state === "done"
            steps:
              - set: {file: vars.status.file}
              - print
              - sqs_delete
          - steps:
              - sqs_visibility: "{{ vars.status.retryAfter ?? '15m' }}"

tests:
  an export is asked about every 15 minutes, until it is done:
    input: {body: {export: 12}}
    mocks:
      ask:
        - result: {state: running}
        - result: {state: running}
        - result: {state: done, file: 12.csv}
    expect:
      deliveries: 3
      printed: [{export: 12, file: 12.csv}]
      left: {exports: []}

  it is not asked about again any sooner:
    input: {body: {export: 12}}
    mocks:
      ask: {result: {state: running}}
    run_for: 14m
    expect:
      deliveries: 1
      left: {exports: [{body: {export: 12}}]}
