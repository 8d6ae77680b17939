// Debian's MQTT broker, and just enough of MQTT 5 to publish to it.
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { userInfo } from "node:os";
import { join } from "node:path";
import { folder, start } from "./program.mjs";

/** mosquitto takes port 0 to mean a Unix socket. These are below the ports that Linux hands out meanwhile. */
export async function freePort() {
  for (;;) {
    const port = randomInt(20_000, 32_000);
    const server = createServer().listen(port, "127.0.0.1");
    try {
      await once(server, "listening");
      await once(server.close(), "close");
      return port;
    } catch (error) {
      if (error.code !== "EADDRINUSE") throw error;
    }
  }
}

function withLength(bytes) {
  const length = [];
  for (let left = bytes.length; length.length === 0 || left > 0; left >>= 7) length.push((left & 127) | (left > 127 ? 128 : 0));
  return Buffer.concat([Buffer.from(length), bytes]);
}

const short = (number) => Buffer.from([number >> 8, number & 255]);
const text = (string) => Buffer.concat([short(Buffer.byteLength(string)), Buffer.from(string)]);
const packet = (type, ...parts) => Buffer.concat([Buffer.from([type]), withLength(Buffer.concat(parts))]);

/** Publishes at QoS 1, and ends once the broker has taken them all. */
async function publish(port, topic, payloads, properties = {}) {
  const pairs = Object.entries(properties).flatMap(([name, value]) => [Buffer.from([0x26]), text(name), text(value)]);
  const head = (index) => [text(topic), short((index % 65_535) + 1), withLength(Buffer.concat(pairs))];
  const socket = connect(port, "127.0.0.1").resume();
  socket.write(packet(0x10, text("MQTT"), Buffer.from([5, 2, 0, 0, 0]), text("")));
  socket.write(Buffer.concat(payloads.map((payload, index) => packet(0x32, ...head(index), Buffer.from(payload)))));
  socket.write(packet(0xe0));
  await once(socket, "close");
}

/** It has one listener that is open to all; `more` is further lines of its configuration. */
export async function mosquitto(t, more = "") {
  const port = await freePort();
  const file = join(folder(t), "mosquitto.conf");
  const settings = [`user ${userInfo().username}`, "per_listener_settings true", "max_queued_messages 0", "set_tcp_nodelay true"];
  writeFileSync(file, [...settings, `listener ${port} 127.0.0.1`, "allow_anonymous true", more, ""].join("\n"));
  const launch = async () => {
    const server = start(t, ["-c", file], { command: "/usr/sbin/mosquitto" });
    await server.logged(/ running/);
    return server;
  };
  return {
    address: `127.0.0.1:${port}`,
    server: await launch(),
    publish: (...what) => publish(port, ...what),
    async restart() {
      await this.server.stop();
      this.server = await launch();
    },
  };
}
