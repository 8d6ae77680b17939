# On a schedule: receive sync jobs, write each record to a health-record service, and delete the jobs that succeeded.
# Millrace never logs a body, an attribute or a URL's path by itself, and these `log` steps name only ids and counts.
#
#   EHR_URL=https://ehr.example.com EHR_TOKEN=... millrace run examples/health-record-sync.yaml
#   millrace queue send sync-jobs '{"patient": "p-1", "record": {"diagnosis": "asthma"}}' --endpoint http://127.0.0.1:9324

queues:
  sync-jobs:
    visibility_timeout: 2m
    dead_letter: {queue: sync-jobs-dead, after: 5}
  sync-jobs-dead: {retention: 14d}

pipelines:
  sync:
    trigger:
      schedule: {every: "${SYNC_EVERY:-1m}"}
    steps:
      - sqs_receive: {queue: sync-jobs, max_messages: 10, wait_time: 5s}
      - log: "syncing {{ body.count }} jobs"
      - for_each:
          in: body.messages
          steps:
            - id: write
              http:
                method: PUT
                url: "${EHR_URL:-http://127.0.0.1:8081}/patients/{{ item.body.patient }}"
                headers: {Authorization: "Bearer ${EHR_TOKEN:-none}"}
                body: "{{ item.body.record }}"
              retry_on_fail: 2
              # This ends only the one job, which stays on the queue for a later run.
              on_error:
                - log: {level: warn, message: "job {{ item.messageId }} was not synced: {{ error.type }}"}
            - sqs_delete: {receipt_handle: "{{ item.receiptHandle }}"}

tests:
  jobs are written and deleted:
    waiting:
      sync-jobs:
        - body: {patient: p-1, record: {diagnosis: asthma}}
        - body: {patient: p-2, record: {diagnosis: migraine}}
    mocks: {write: {}}
    expect:
      calls:
        write: [{body: {diagnosis: asthma}}, {body: {diagnosis: migraine}}]
      left: {sync-jobs: []}
      logged: [syncing 2 jobs]
      not_logged: [p-1, asthma]

  a job that is refused stays, and does not hold up the next:
    waiting:
      sync-jobs:
        - body: {patient: p-1, record: {diagnosis: asthma}}
        - body: {patient: p-2, record: {diagnosis: migraine}}
    mocks:
      write: [{error: HTTP Error}, {error: HTTP Error}, {error: HTTP Error}, {}]
    expect:
      left:
        sync-jobs: [{contains: {patient: p-1}}]
      logged: ["was not synced: HTTP Error"]
      not_logged: [p-1, asthma]

  a job that is always refused is dead-lettered within the hour:
    waiting:
      sync-jobs: {body: {patient: p-1, record: {}}}
    mocks: {write: {error: HTTP Error}}
    run_for: 1h
    expect:
      left:
        sync-jobs: []
        sync-jobs-dead: [{contains: {patient: p-1}}]
