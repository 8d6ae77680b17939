# A worker for the `exec` step: one JSON line in, one JSON line out.
import json, sys

for line in sys.stdin:
    message = json.loads(line)
    try:
        reply = {"body": {**message["body"], "tax": round(message["body"]["total"] * 0.2, 2)}}
    except (KeyError, TypeError):
        reply = {"error": "an order needs a numeric total"}
    print(json.dumps({"id": message["id"], **reply}), flush=True)
