"""Runs a Celery worker on the broker at the host and port in argv, and prints what its tasks computed."""

import os
import queue
import sys

from celery import Celery
from celery.contrib.testing.worker import start_worker

app = Celery(broker="sqs://{AWS_ACCESS_KEY_ID}:{AWS_SECRET_ACCESS_KEY}@".format(**os.environ) + sys.argv[1])
app.conf.broker_transport_options = {"is_secure": False, "wait_time_seconds": 1, "polling_interval": 0}
results = queue.Queue()


@app.task
def square(number):
    results.put(number * number)


for number in range(5):
    square.delay(number)
with start_worker(app, perform_ping_check=False, shutdown_timeout=30):
    print(sorted(results.get(timeout=60) for _ in range(5)))
