"""librdkafka's mock cluster, with one broker and the topic `orders`. Its argument is the number of partitions.

It prints its address. Each line of input is a JSON list of records, which it produces, or "down" or "up" for the broker.
After each it prints `done`.
"""
import json
import sys
from ctypes import CDLL, c_char_p, c_size_t, c_void_p

END, TOPIC, PARTITION, VALUE, KEY, FLAGS, HEADER = 0, 1, 3, 4, 5, 7, 9
COPY = 2

kafka = CDLL("librdkafka.so.1")
for maker in kafka.rd_kafka_conf_new, kafka.rd_kafka_new, kafka.rd_kafka_handle_mock_cluster:
    maker.restype = c_void_p
kafka.rd_kafka_mock_cluster_bootstraps.restype = c_char_p


def sized(text):
    return (None, c_size_t(0)) if text is None else (text.encode(), c_size_t(len(text.encode())))


config = c_void_p(kafka.rd_kafka_conf_new())
kafka.rd_kafka_conf_set(config, b"test.mock.num.brokers", b"1", None, 0)
producer = c_void_p(kafka.rd_kafka_new(0, config, None, 0))
cluster = c_void_p(kafka.rd_kafka_handle_mock_cluster(producer))
kafka.rd_kafka_mock_topic_create(cluster, b"orders", int(sys.argv[1]), 1)
print(kafka.rd_kafka_mock_cluster_bootstraps(cluster).decode(), flush=True)

switches = {'"down"': kafka.rd_kafka_mock_broker_set_down, '"up"': kafka.rd_kafka_mock_broker_set_up}
for line in sys.stdin:
    if switch := switches.get(line.strip()):
        switch(cluster, 1)
        print("done", flush=True)
        continue
    for record in json.loads(line):
        fields = [TOPIC, b"orders", FLAGS, COPY, PARTITION, record.get("partition", 0)]
        fields += [VALUE, *sized(record.get("value")), KEY, *sized(record.get("key"))]
        for name, value in record.get("headers", {}).items():
            fields += [HEADER, name.encode(), *sized(value)]
        if kafka.rd_kafka_producev(producer, *fields, END) != 0:
            sys.exit("a record was refused")
    kafka.rd_kafka_flush(producer, -1)
    print("done", flush=True)
