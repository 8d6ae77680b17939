"""Prints sigv4_vectors.json: requests signed by botocore, for our signer to match. Needs python3-botocore."""

import datetime
import json
from unittest import mock

from botocore import auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

HOST = "service.test:8443"
NOW = datetime.datetime(2027, 1, 4, 18, 26, 5)
JSON_CALL = {"Content-Type": "application/x-amz-json-1.0", "X-Amz-Target": "AmazonSQS.SendMessage"}

# service, method, target, headers, body, session token, presigned
CASES = [
    ("sqs", "POST", "/", JSON_CALL, '{"MessageBody":"hé ✓"}', None, False),
    ("sqs", "POST", "/", JSON_CALL, "{}", "to/ken+=", False),
    ("sqs", "GET", "/123/q?b=2&a-b=1&a=x%20y%2B%2F&a=1&empty=&Z=~", {}, "", None, False),
    ("sqs", "POST", "/a%20b//c/./d/../e/", {"X-Spaced": "  a   b  c ", "x-B": "B"}, "", None, False),
    ("sts", "POST", "/", {"Content-Type": "application/x-www-form-urlencoded"}, "Action=AssumeRole", "token", False),
    ("s3", "GET", "/bucket/a%20b%2B//../c?versionId=v%2B1", {"Range": "bytes=5-"}, "", "token", False),
    ("s3", "PUT", "/key", {}, "content", None, False),
    ("sqs", "GET", "/123/q?Action=SendMessage&MessageBody=a%20b%26", {}, "", "to/ken+=", True),
    ("s3", "GET", "/a%20b", {}, "", None, True),
]


def sign(service, method, target, headers, body, token, presigned):
    request = AWSRequest(method, f"https://{HOST}{target}", headers, body.encode())
    keys = Credentials("AKIDEXAMPLE", "secret/key+1", token)
    if presigned:
        signer = (auth.S3SigV4QueryAuth if service == "s3" else auth.SigV4QueryAuth)(keys, service, "eu-west-1", 600)
    else:
        signer = (auth.S3SigV4Auth if service == "s3" else auth.SigV4Auth)(keys, service, "eu-west-1")
    with mock.patch.object(auth.datetime, "datetime", mock.Mock(utcnow=lambda: NOW)):
        signer.add_auth(request)
    return {
        "service": service,
        "method": method,
        "body": body,
        "token": token or "",
        "presigned": presigned,
        "plain": {"target": target, "headers": {"Host": HOST, **headers}},
        "signed": {"target": request.url.split(HOST, 1)[1], "headers": {"Host": HOST, **dict(request.headers)}},
    }


print("[\n" + ",\n".join(json.dumps(sign(*case), ensure_ascii=False) for case in CASES) + "\n]")
