// Turns whatever was thrown into words that quote no data, unless the script's author wrote them.

/** A failure in our own words. */
class Refusal extends Error {
  /** @param {string} message @param {string} [solution] @param {boolean} [isLimit] */
  constructor(message, solution = "", isLimit = false) {
    super(message);
    this.solution = solution;
    this.isLimit = isLimit;
  }
}

/** The errors that a script made with `new Error` and its like. All others come from JavaScriptCore. */
const authored = new WeakSet();

// JavaScriptCore quotes values in many messages, so only what matches here is passed on. A captured group must also be
// found in the script's source.
const harmlessOpenings = [
  /^(?:undefined|null) is not (?:an object|a function|a constructor)/,
  /^([^]+?) is not a function(?=\. \(In ')/,
  /^Can't find variable: (.+)/,
  /^Cannot access '(.+)' before initialization/,
  /^Cannot destructure property '(.+)' from null or undefined value/,
  /^Cannot access uninitialized variable/,
  /^Right side of assignment cannot be destructured/,
  /^Spread syntax requires \.\.\.iterable not be null or undefined/,
  /^Attempted to assign to readonly property/,
  /^Attempting to define property on object that is not extensible/,
  /^Maximum call stack size exceeded/,
  /^Invalid mix of BigInt and other type in [a-z ]+/,
  /^Conversion from 'BigInt' to 'number' is not allowed/,
  /^Failed to parse String to BigInt/,
  /^JSON Parse error/,
  /^JSON\.stringify cannot serialize cyclic structures/,
  /^Invalid regular expression/,
  /^Invalid (?:Date|array length|time value)/,
  /^Not an integer/,
  /^URI error/,
  /^reduce of empty array with no initial value/,
  /^Out of memory/,
];

const solutions = [
  [/BigInt and other|from 'BigInt'/, "An integer past 2^53 is a BigInt: use BigInt operands (1n), or Number(x) to round it."],
  [/is not an object/, "Check the field's name, or use ?. and ?? where it may be missing."],
  [/readonly property|not extensible/, "Globals and built-in objects cannot be changed: declare a variable, or use vars."],
];

/** @param {Error} error @param {string} source @returns {string} */
function censor(error, source) {
  const text = String(error.message);
  const code = /\((?:evaluating|near) '(?:\.\.\.)?([^]*?)(?:\.\.\.)?'\)$/.exec(text)?.[1];
  const place = code && source.includes(code) ? ` (evaluating '${code}')` : "";
  for (const opening of harmlessOpenings) {
    const match = opening.exec(text);
    if (match && source.includes(match[1] ?? "")) return `${error.name}: ${match[0]}${place}`;
  }
  const builtIn = /^(\w+)@\[native code\]/.exec(error.stack)?.[1];
  const origin = builtIn && source.includes(builtIn) ? ` from ${builtIn}()` : "";
  return `${error.name}${origin}${place}; its text is left out, as it may quote data`;
}

/** @param {any} thrown @param {string} source @returns {string} */
function wordsOf(thrown, source) {
  if (thrown instanceof Refusal) return thrown.message;
  if (!(thrown instanceof Error)) {
    return typeof thrown === "object" && thrown !== null ? String(thrown.message ?? write(thrown)) : String(thrown);
  }
  if (!authored.has(thrown)) return censor(thrown, source);
  return thrown.name === "Error" && thrown.message ? String(thrown.message) : String(thrown);
}

/**
 * What C++ makes an Error from. `code` is the piece of the script that ran last.
 * @param {any} thrown @param {Code} code @returns {{message: string, solution: string, isLimit: boolean}}
 */
function explain(thrown, code) {
  try {
    const words = wordsOf(thrown, code.source).slice(0, limits.errorLength).toWellFormed();
    const ours = thrown instanceof Refusal;
    const builtIn = thrown instanceof Error && !ours && !authored.has(thrown);
    const line = /(?:^|@)step:(\d+):/m.exec(thrown?.stack)?.[1];
    return {
      message: code.label + words + (line && code.showsLines ? ` (line ${line})` : ""),
      solution: ours ? thrown.solution : ((builtIn && solutions.find(([sign]) => sign.test(words))?.[1]) || ""),
      isLimit: ours ? thrown.isLimit : builtIn && words.endsWith("Out of memory"),
    };
  } catch {
    return { message: `${code.label}the script threw a value that cannot be shown`, solution: "", isLimit: false };
  }
}

/** @param {unknown} value @returns {string} */
function kindOf(value) {
  if (value === null || value === undefined) return String(value);
  if (Array.isArray(value)) return "an array";
  if (typeof value === "bigint") return "a number";
  return typeof value === "object" ? "an object" : `a ${typeof value}`;
}

