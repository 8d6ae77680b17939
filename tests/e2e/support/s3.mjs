// A stand-in for S3, and the messages that AWS's services put on queues.
import { pipeline, Readable } from "node:stream";
import { serve } from "./network.mjs";

/**
 * Keeps `objects` by `bucket/key`: text, a Buffer, or a function that gives an iterable of pieces. `requests` lists what
 * it was asked. While `refusing`, it denies all access; while `down`, it answers 503.
 */
export async function fakeS3(t, objects = {}) {
  const s3 = { objects, requests: [], refusing: false, down: false };
  const url = await serve(t, (request, response) => {
    const path = decodeURIComponent(request.url.slice(1));
    const refuse = (status, code) => response.writeHead(status).end(`<Error><Code>${code}</Code></Error>`);
    s3.requests.push(`${request.method} ${path}`);
    if (s3.down) return refuse(503, "ServiceUnavailable");
    if (s3.refusing || !/\/s3\/aws4_request/.test(request.headers.authorization)) return refuse(403, "AccessDenied");
    if (request.method === "PUT") {
      objects[path] = request.body;
      return response.end();
    }
    if (!(path in objects)) return refuse(404, "NoSuchKey");
    if (typeof objects[path] !== "function") return response.end(objects[path]);
    return pipeline(Readable.from(objects[path]()), response, () => {});
  });
  return Object.assign(s3, { env: { AWS_ENDPOINT_URL_S3: url, AWS_REGION: "eu-west-1" } });
}

/** `key` is as the event spells it. */
export function s3Event(key, { bucket = "uploads", eventName = "ObjectCreated:Put", versionId } = {}) {
  const s3 = { bucket: { name: bucket }, object: { key, size: 1, eTag: "e", versionId } };
  return { Records: [{ eventVersion: "2.1", eventSource: "aws:s3", awsRegion: "eu-west-1", eventName, s3 }] };
}

export function snsEnvelope(message, more = {}) {
  return {
    Type: "Notification",
    MessageId: "sns-1",
    TopicArn: "arn:aws:sns:eu-west-1:123456789012:news",
    Timestamp: "2026-03-01T09:30:00.000Z",
    Message: typeof message === "string" ? message : JSON.stringify(message),
    ...more,
  };
}
