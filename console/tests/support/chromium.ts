import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));

export const launchOptions = {
  executablePath: process.env.CHROMIUM ?? onPath.find((path) => existsSync(path)),
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
};
