// What C++ calls. Messages arrive as one string and leave as one, since each crossing costs more than a filter does.

// No JSON text holds these characters.
const FIELD = "\x01";
const RECORD = "\x02";
// The members of `Progress`, in progress.hpp.
const JOB = 0;
const OPERATION = 1;
const ONLY_JOB = 2;
const NONE = -1;

/** @type {Map<number, Program>} */
const programs = new Map();
/** @type {string[]} */
let records = [];
/** @type {?Message} */
let message = null;
let messageCount = 0;

/**
 * `description` comes from `Plan`, and `functions` are its pieces of code, compiled, in order.
 * @param {number} id @param {string} description @param {Function[]} functions
 */
function load(id, description, functions) {
  const program = nativeParse(description);
  const codes = program.operations.flatMap((operation) => operation.codes);
  program.members = new Map(
    program.members.map((name, index) => [name, { tag: `${FIELD}m${index}:`, assignments: 0, writtenFor: NONE }]),
  );
  program.literals = new Set();
  // Such code could try to change a frozen value, and go on as if it had.
  program.mayShare = !codes.some((code) => /catch|finally|Reflect|\\u/.test(code.source));
  codes.forEach((code, index) => {
    code.run = functions[index];
    code.lastName = /(\w*)\]?\s*$/.exec(code.source.slice(-200))[1];
    if (code.path.length > 0) ++program.members.get(code.path[0]).assignments;
    for (const [digits] of code.source.matchAll(/\b\d+(?:\.\d+)?/g)) program.literals.add(Number(digits));
  });
  programs.set(id, program);
}

/**
 * The field that ends the record, if the message did not pass every operation.
 * @param {Message} current @param {number} count @returns {string}
 */
function runOperations(current, count) {
  const operations = current.program.operations;
  try {
    for (; current.completed < count; ++current.completed) {
      progress[OPERATION] = current.completed;
      const { kind, codes, into } = operations[current.completed];
      if (kind === "filter") {
        if (!current.filter(codes[0])) return `${FIELD}f`;
      } else if (kind === "set") {
        current.set(codes);
      } else if (kind === "function") {
        current.function(codes[0], into);
      } else {
        current.evaluate(codes);
      }
    }
    return "";
  } catch (thrown) {
    current.rollBack();
    if (current.hasShared) {
      // It may have failed only because a shared value is frozen, so it gets another go with its own.
      current.mayShare = current.hasShared = false;
      return runOperations(current, count);
    }
    return `${FIELD}x${nativeStringify(explain(thrown, current.code))}`;
  }
}

/** @returns {string} */
function takeRecords() {
  progress[JOB] = NONE;
  const text = records.join(RECORD);
  records = [];
  message = spellings = null;
  return text;
}

/**
 * Each message's fields are its program's id, how many operations to run, and the parts that the program reads.
 * Gives a record for each of the first messages: for all, unless the results grow large or C++ says to stop.
 * @param {string} input @returns {string}
 */
function run(input) {
  const fields = input.split(FIELD);
  let outputLength = 0;
  for (let at = 0; at < fields.length && progress[ONLY_JOB] === NONE && outputLength < limits.batchResultBytes; ) {
    const program = programs.get(+fields[at]);
    spellings = null;
    literals = program.literals;
    ++messageCount;
    message = new Message(program, fields, at + 2);
    progress[JOB] = records.length;
    const ending = runOperations(message, +fields[at + 1]);
    at = message.end;
    progress[OPERATION] = NONE;
    const record = message.record() + ending;
    outputLength += record.length;
    records.push(record);
  }
  return takeRecords();
}

/**
 * After the watchdog has ended `run`: the records so far, and on request that of the message in hand.
 * @param {boolean} withCurrent @returns {string}
 */
function recover(withCurrent) {
  if (withCurrent) {
    message.rollBack();
    records.push(message.record());
  }
  return takeRecords();
}

return { load, forgetShared: () => keptParts.clear(), unload: (id) => programs.delete(id), run, recover };
