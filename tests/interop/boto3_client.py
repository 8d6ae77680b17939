"""Every action that this boto3 knows, against the endpoint in argv. Prints the protocol that it spoke."""

import json
import sys
import urllib.request

import boto3
from botocore.exceptions import ClientError

sqs = boto3.client("sqs", endpoint_url=sys.argv[1])
called = set()
sqs.meta.events.register("before-call", lambda model, **_: called.add(model.name))


def attributes(url):
    return sqs.get_queue_attributes(QueueUrl=url, AttributeNames=["All"])["Attributes"]


def receive(url, **options):
    reply = sqs.receive_message(
        QueueUrl=url, MaxNumberOfMessages=10, AttributeNames=["All"], MessageAttributeNames=["All"], **options
    )
    return reply.get("Messages", [])


def failure_of(action, **request):
    try:
        action(**request)
    except ClientError as error:
        return error
    raise AssertionError(f"{action.__name__} did not fail")


def check_queues():
    url = sqs.create_queue(QueueName="settings", Attributes={"DelaySeconds": "5"}, tags={"a": "<1>"})["QueueUrl"]
    assert sqs.get_queue_url(QueueName="settings")["QueueUrl"] == url
    assert sqs.list_queues(QueueNamePrefix="set")["QueueUrls"] == [url]
    assert "QueueUrls" not in sqs.list_queues(QueueNamePrefix="none")
    sqs.set_queue_attributes(QueueUrl=url, Attributes={"VisibilityTimeout": "9"})
    assert (attributes(url)["DelaySeconds"], attributes(url)["VisibilityTimeout"]) == ("5", "9")
    sqs.tag_queue(QueueUrl=url, Tags={"b": "", "c": "3"})
    sqs.untag_queue(QueueUrl=url, TagKeys=["c"])
    assert sqs.list_queue_tags(QueueUrl=url)["Tags"] == {"a": "<1>", "b": ""}
    sqs.add_permission(QueueUrl=url, Label="l", AWSAccountIds=["111122223333"], Actions=["SendMessage"])
    assert json.loads(attributes(url)["Policy"])["Statement"][0]["Action"] == "SQS:SendMessage"
    sqs.remove_permission(QueueUrl=url, Label="l")
    assert "Policy" not in attributes(url)
    assert isinstance(
        failure_of(sqs.create_queue, QueueName="settings", Attributes={"DelaySeconds": "6"}),
        sqs.exceptions.QueueNameExists,
    )
    sqs.delete_queue(QueueUrl=url)
    missing = failure_of(sqs.purge_queue, QueueUrl=url)
    assert isinstance(missing, sqs.exceptions.QueueDoesNotExist)
    assert missing.response["Error"]["Code"] == "AWS.SimpleQueueService.NonExistentQueue"


def check_messages():
    url = sqs.create_queue(QueueName="messages")["QueueUrl"]
    body = ' "&quot;<é> 😀 100% a+b\r\n '
    sent_attributes = {
        "b": {"DataType": "String", "StringValue": "two"},
        "Z": {"DataType": "Number", "StringValue": "42"},
        "a.1": {"DataType": "Binary", "BinaryValue": bytes.fromhex("0001feff")},
    }
    sent = sqs.send_message(QueueUrl=url, MessageBody=body, MessageAttributes=sent_attributes)
    assert sent["MD5OfMessageAttributes"] == "e3a62c9f33329108be87f1a3c7a26bae"
    (message,) = receive(url)
    assert (message["Body"], message["MessageAttributes"]) == (body, sent_attributes)
    sqs.change_message_visibility(QueueUrl=url, ReceiptHandle=message["ReceiptHandle"], VisibilityTimeout=0)
    (message,) = receive(url)
    assert message["Attributes"]["ApproximateReceiveCount"] == "2"
    sqs.delete_message(QueueUrl=url, ReceiptHandle=message["ReceiptHandle"])

    entries = [{"Id": str(n), "MessageBody": "\x01" if n == 3 else str(n)} for n in range(10)]
    result = sqs.send_message_batch(QueueUrl=url, Entries=entries)
    assert [(f["Id"], f["Code"], f["SenderFault"]) for f in result["Failed"]] == [("3", "InvalidMessageContents", True)]
    held = [{"Id": m["Body"], "ReceiptHandle": m["ReceiptHandle"]} for m in receive(url)]
    changes = [{**entry, "VisibilityTimeout": 60} for entry in held]
    assert len(sqs.change_message_visibility_batch(QueueUrl=url, Entries=changes)["Successful"]) == 9
    assert len(sqs.delete_message_batch(QueueUrl=url, Entries=held)["Successful"]) == 9
    assert isinstance(failure_of(sqs.send_message_batch, QueueUrl=url, Entries=[]), sqs.exceptions.EmptyBatchRequest)

    largest = "é" * (1 << 19)
    sqs.send_message(QueueUrl=url, MessageBody=largest)
    assert receive(url)[0]["Body"] == largest


def check_refusals():
    url = sqs.create_queue(QueueName="refusals")["QueueUrl"]
    empty = {"a": {"DataType": "String", "StringValue": ""}}
    too_many = [{"Id": str(n), "ReceiptHandle": "h"} for n in range(20)]
    for action, request, status, code, text in [
        (sqs.send_message, {"MessageBody": ""}, 400, "MissingParameter", "the parameter MessageBody."),
        (sqs.send_message, {"MessageBody": "\x00\uffff"}, 400, "InvalidMessageContents", "#x10FFFF"),
        (sqs.send_message, {"MessageBody": "x", "MessageAttributes": empty}, 400, "InvalidParameterValue", "'String'."),
        (sqs.send_message, {"MessageBody": "x", "MessageGroupId": ""}, 400, "InvalidParameterValue", "128 in length."),
        (sqs.receive_message, {"WaitTimeSeconds": -1}, 400, "InvalidParameterValue", ">= 0 and <= 20, if provided."),
        (sqs.delete_message, {"ReceiptHandle": "h"}, 404, "ReceiptHandleIsInvalid", "a valid receipt handle."),
        (sqs.delete_message_batch, {"Entries": too_many}, 400, "TooManyEntriesInBatchRequest", "You have sent 20."),
        (sqs.delete_message_batch, {"Entries": [{"Id": "", "ReceiptHandle": "h"}]}, 400, "InvalidBatchEntryId", "long."),
        (sqs.set_queue_attributes, {"Attributes": {"FifoQueue": "false"}}, 400, "InvalidAttributeName", "FifoQueue."),
        (sqs.remove_permission, {"Label": "l"}, 400, "InvalidParameterValue", "can't find label."),
    ]:
        reply = failure_of(action, QueueUrl=url, **request).response
        error = reply["Error"]
        assert (reply["ResponseMetadata"]["HTTPStatusCode"], error["Type"]) == (status, "Sender"), reply
        assert error["Code"].endswith(code) and error["Message"].endswith(text), reply
    sqs.set_queue_attributes(QueueUrl=url, Attributes={"Policy": "", "RedrivePolicy": ""})
    assert len(attributes(url)) == 12
    assert list(sqs.receive_message(QueueUrl=url, MessageAttributeNames=[])) == ["ResponseMetadata"]


def check_dead_letters():
    fifo = {"FifoQueue": "true", "ContentBasedDeduplication": "true"}
    dead = sqs.create_queue(QueueName="dead.fifo", Attributes=fifo)["QueueUrl"]
    dead_arn = attributes(dead)["QueueArn"]
    policy = json.dumps({"deadLetterTargetArn": dead_arn, "maxReceiveCount": 1})
    url = sqs.create_queue(QueueName="work.fifo", Attributes={**fifo, "RedrivePolicy": policy})["QueueUrl"]
    assert sqs.list_dead_letter_source_queues(QueueUrl=dead)["queueUrls"] == [url]
    for body in "abcda":
        sqs.send_message(QueueUrl=url, MessageBody=body, MessageGroupId="g")
    assert [message["Body"] for message in receive(url, VisibilityTimeout=0)] == list("abcd")
    assert receive(url) == []
    assert attributes(dead)["ApproximateNumberOfMessages"] == "4"
    if not hasattr(sqs, "start_message_move_task"):
        return
    task = sqs.start_message_move_task(SourceArn=dead_arn, MaxNumberOfMessagesPerSecond=1)["TaskHandle"]
    assert sqs.list_message_move_tasks(SourceArn=dead_arn)["Results"][0]["Status"] == "RUNNING"
    assert receive(url, WaitTimeSeconds=10)[0]["Body"] == "a"
    assert sqs.cancel_message_move_task(TaskHandle=task)["ApproximateNumberOfMessagesMoved"] >= 1


def check_presigned_url():
    with urllib.request.urlopen(sqs.generate_presigned_url("list_queues", HttpMethod="GET")) as reply:
        assert b"/messages</QueueUrl>" in reply.read()


model = sqs.meta.service_model
check_queues()
check_messages()
check_refusals()
check_dead_letters()
if model.protocol == "query":
    check_presigned_url()
assert called == set(model.operation_names), set(model.operation_names) - called
print(model.protocol)
