// librdkafka's mock cluster, and a front that gives it the TLS and the SASL that it lacks.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { createInterface } from "node:readline";
import { createServer } from "node:tls";

/** Its topic is `orders`. `produce` takes a list of `{value, partition, key, headers}`. */
export async function kafka(t, partitions = 1) {
  const script = `${import.meta.dirname}/kafka_cluster.py`;
  const child = spawn("python3", [script, `${partitions}`], { stdio: ["pipe", "pipe", "ignore"] });
  t.after(() => child.kill("SIGKILL"));
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const tell = async (command) => {
    child.stdin.write(`${JSON.stringify(command)}\n`);
    assert.equal((await lines.next()).value, "done");
  };
  return {
    address: (await lines.next()).value,
    crash: () => child.kill("SIGKILL") && once(child, "close"),
    produce: tell,
    goDown: () => tell("down"),
    comeUp: () => tell("up"),
  };
}

const [apiVersions, saslHandshake, saslAuthenticate] = [18, 17, 36];

function integer(bytes, value) {
  const buffer = Buffer.alloc(bytes);
  buffer.writeIntBE(value, 0, bytes);
  return buffer;
}

const text = (string) => Buffer.concat([integer(2, string.length), Buffer.from(string)]);
const frame = (...parts) => Buffer.concat([integer(4, Buffer.concat(parts).length), ...parts]);

function onFrames(socket, handle) {
  let unread = Buffer.alloc(0);
  socket.on("data", (bytes) => {
    unread = Buffer.concat([unread, bytes]);
    while (unread.length >= 4 && unread.length >= 4 + unread.readInt32BE()) {
      const end = 4 + unread.readInt32BE();
      handle(unread.subarray(4, end));
      unread = unread.subarray(end);
    }
  });
}

function withSasl(versions) {
  if (versions.readInt16BE(4) !== 0) return versions;
  const added = [saslHandshake, 0, 1, saslAuthenticate, 0, 0].map((number) => integer(2, number));
  return Buffer.concat([versions.subarray(0, 6), integer(4, versions.readInt32BE(6) + 2), ...added, versions.subarray(10)]);
}

/** Lets in only `username`, by SASL PLAIN over TLS. Gives its port. */
export async function guarded(t, cluster, { username, password, ...tls }) {
  const behind = Number(cluster.address.split(":")[1]);
  const server = createServer(tls, (client) => {
    const broker = connect(behind, "127.0.0.1");
    const asked = new Map();
    let signedIn = false;
    for (const socket of [client, broker]) socket.on("error", () => {}).on("close", () => [client, broker].forEach((each) => each.destroy()));
    onFrames(client, (request) => {
      const [api, id] = [request.readInt16BE(), request.subarray(4, 8)];
      asked.set(id.readInt32BE(), api);
      if (api === saslHandshake) {
        client.write(frame(id, integer(2, 0), integer(4, 1), text("PLAIN")));
      } else if (api === saslAuthenticate) {
        signedIn = request.toString().endsWith(`\0${username}\0${password}`);
        client.write(frame(id, integer(2, signedIn ? 0 : 58), text(signedIn ? "" : "Authentication failed"), integer(4, 0)));
      } else if (signedIn || api === apiVersions) {
        broker.write(frame(request));
      } else {
        client.destroy();
      }
    });
    onFrames(broker, (reply) => {
      // The broker advertises its own address, which would lead the client past this one.
      const at = reply.indexOf(Buffer.concat([Buffer.from("127.0.0.1"), integer(4, behind)]));
      if (at >= 0) Buffer.concat([Buffer.from("localhost"), integer(4, server.address().port)]).copy(reply, at);
      client.write(frame(asked.get(reply.readInt32BE()) === apiVersions ? withSasl(reply) : reply));
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  return server.address().port;
}
