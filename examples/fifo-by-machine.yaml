# Each machine's readings are handled in the order in which they came, and different machines side by side.
# A reading that a machine sends twice within five minutes is handled once.
#
#   millrace run examples/fifo-by-machine.yaml
#   curl http://127.0.0.1:8080/machines/press-1/readings -d '{"sequence": 1, "celsius": 71}'

queues:
  readings:
    fifo: true
    high_throughput: true
    dead_letter: {queue: readings-dead, after: 5}
  readings-dead: {fifo: true, retention: 14d}

pipelines:
  collect:
    trigger:
      http: {path: "/machines/{machine}/readings"}
    steps:
      - sqs_send:
          queue: readings
          group_id: "{{ meta.params.machine }}"
          dedup_id: "{{ meta.params.machine }}-{{ body.sequence }}"

  monitor:
    trigger:
      sqs: {queue: readings}
    steps:
      - id: assess
        set:
          machine: meta.messageGroupId
          overheated: body.celsius > 90
      - id: store
        print:

tests:
  readings are grouped by machine, and a repeat is dropped:
    pipeline: collect
    input:
      - {path: /machines/press-1/readings, body: {sequence: 1, celsius: 71}}
      - {path: /machines/press-1/readings, body: {sequence: 1, celsius: 71}}
      - {path: /machines/lathe-4/readings, body: {sequence: 1, celsius: 95}}
    expect:
      reply: 200
      sent:
        readings: [{group_id: press-1}, {group_id: lathe-4}]

  a reading that fails holds back the later ones of its machine:
    pipeline: monitor
    input:
      - {group_id: press-1, body: {sequence: 1, celsius: 71}}
      - {group_id: press-1, body: {sequence: 2, celsius: 95}}
    mocks:
      store: [{error: Storage Error}, {}]
    expect:
      outcome: succeeded
      calls:
        store:
          - body: {sequence: 1}
          - body: {sequence: 1}
          - body: {sequence: 2, machine: press-1, overheated: true}
