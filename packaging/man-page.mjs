// Writes the manual page from the program's own help, so that the two cannot drift: node man-page.mjs PROGRAM
import { execFileSync } from "node:child_process";

const ask = (...args) => execFileSync(process.argv[2], args, { encoding: "utf8" });
const roff = (text) => text.replaceAll("\\", "\\e").replaceAll("-", "\\-").replace(/^[.']/, "\\&$&");

/** The `[term, description]` pairs under a heading of the help. A long term has its description on the next line. */
function entries(help, heading) {
  const section = help.split(`\n${heading}:\n`)[1]?.split("\n\n")[0] ?? "";
  return section
    .split(/^ {2}(?=\S)/m)
    .slice(1)
    .map((entry) => entry.trim().split(/\s{2,}/))
    .map(([term, ...description]) => [term, description.join(" ")]);
}

function describe(words) {
  const help = ask(...words, "--help");
  const inner = entries(help, "Subcommands");
  if (inner.length > 0) return inner.flatMap(([name]) => describe([...words, name]));
  const options = [...entries(help, "Positionals"), ...entries(help, "Options")].filter(([term]) => !/--help/.test(term));
  return [
    `.SS ${roff(help.match(/^Usage: (.*)/m)[1])}`,
    roff(help.split("\n")[0]),
    ...options.flatMap(([term, description]) => [".TP", `.B ${roff(term)}`, roff(description)]),
  ];
}

console.log(`.TH MILLRACE 1 "" "${ask("--version").trim()}" "User Commands"
.SH NAME
millrace \\- run pipelines on Amazon SQS, or on an embedded durable broker
.SH SYNOPSIS
.B millrace
.I command
.RI [ options ]
.SH DESCRIPTION
One YAML file describes queues and steps; Millrace polls, decodes, runs, retries and acknowledges.
.B millrace init
writes a file to start from. Data goes to standard output, and logs to standard error.
.SH COMMANDS
${describe([]).join("\n")}
.SH SIGNALS
SIGTERM and SIGINT finish what has started, hand back the rest, and exit. SIGHUP reloads the file.
.SH EXIT STATUS
0 for success, 1 if the work failed, 2 for bad usage or a bad file.
.SH SEE ALSO
The manual and the examples, in /usr/share/doc/millrace.`);
