// Reads and writes JSON without rounding a number, and without turning what JSON cannot hold into null.

const { parse: nativeParse, stringify: nativeStringify, rawJSON } = JSON;

/**
 * A decimal that a double cannot hold reaches the script as the nearest double. This remembers how each was spelled,
 * so that the same double is written back with all of its digits.
 */
class Spellings {
  doubles = new Set();
  byPlace = new WeakMap();
  /** By the double, and by the double with its key. Null where spellings disagree. */
  guesses = new Map();

  /** @param {object} holder @param {string} key @param {any} value @param {string} spelling */
  note(holder, key, value, spelling) {
    if (!this.doubles.has(value)) return;
    if (!this.byPlace.has(holder)) this.byPlace.set(holder, new Map());
    this.byPlace.get(holder).set(key, spelling);
    for (const clue of [value, `${value} ${key}`]) {
      this.guesses.set(clue, this.guesses.has(clue) && this.guesses.get(clue) !== spelling ? null : spelling);
    }
  }

  /** @param {object} holder @param {string} key @param {number} value @returns {string | null | undefined} */
  find(holder, key, value) {
    if (!this.doubles.has(value)) return null;
    const inPlace = this.byPlace.get(holder)?.get(key);
    if (inPlace !== undefined && Number(inPlace) === value) return inPlace;
    // The number has moved, or else the script came to the same double by itself.
    const scriptsOwn = value === 0 || literals.has(Math.abs(value));
    return this.guesses.get(`${value} ${key}`) ?? (scriptsOwn ? null : this.guesses.get(value));
  }
}

/** Of the message in hand. Null while it has shown no such decimal, which is nearly always. @type {?Spellings} */
let spellings = null;
/** The numbers written in the program in hand. @type {?Set<number>} */
let literals = null;

const hintOfLongNumber = /\d(?:[\d.]{15}|[eE][+-]?\d\d\d)/;
const longNumbers = /(?:^|[:,[])\s*(-?\d(?=[\d.]{15}|[\d.]*[eE][+-]?\d\d\d)[\d.eE+-]*)/g;

/** @param {number} value @param {string} spelling @returns {boolean} */
function isBigInteger(value, spelling) {
  return !Number.isSafeInteger(value) && spelling.length <= limits.bigIntDigits && /^-?\d+$/.test(spelling);
}

/** @param {number} value @param {string} spelling @returns {boolean} */
function isRounded(value, spelling) {
  const digits = (text) => text.replace(/[eE].*|\D/g, "").replace(/^0+|0+$/g, "");
  return spelling.length > 100 || digits(spelling) !== digits(String(value));
}

/**
 * Whether plain JSON.parse would lose a digit. What only looks like a number, inside a string, costs time alone.
 * @param {string} text @returns {boolean}
 */
function findLongNumbers(text) {
  let found = false;
  for (const [, spelling] of text.matchAll(longNumbers)) {
    const value = Number(spelling);
    if (isBigInteger(value, spelling)) {
      found = true;
    } else if (!Number.isNaN(value) && isRounded(value, spelling)) {
      (spellings ??= new Spellings()).doubles.add(value);
    }
  }
  return found;
}

/** @param {string} key @param {any} value @param {{source: string}} context @returns {any} */
function revive(key, value, context) {
  if (typeof value !== "number") return value;
  if (isBigInteger(value, context.source)) return BigInt(context.source);
  spellings?.note(this, key, value, context.source);
  return value;
}

/** @param {string} text @returns {any} */
function read(text) {
  const hasBigInteger = hintOfLongNumber.test(text) && findLongNumbers(text);
  return hasBigInteger || spellings !== null ? nativeParse(text, revive) : nativeParse(text);
}

/** @param {string} what @param {string} solution @returns {never} */
function refuseValue(what, solution) {
  throw new Refusal(`the result holds ${what}, which JSON cannot`, solution);
}

/** @param {number} value */
function checkNumber(value) {
  if (Number.isFinite(value) || spellings?.doubles.has(value)) return;
  refuseValue(String(value), "Check that each field in the calculation exists and is a number; ?? gives a fallback.");
}

/** @param {any} value @param {number} depth @returns {void} */
function checkInstance(value, depth) {
  if (typeof value.then === "function") throw noWaiting("a Promise");
  if (value instanceof Date && Number.isNaN(value.getTime())) refuseValue("an invalid Date", "Check the date's form.");
  if (value instanceof Number) checkNumber(value.valueOf());
  if (typeof value.toJSON === "function") return check(value.toJSON(), depth + 1);
  if (value instanceof Map) refuseValue("a Map", "Convert it with Object.fromEntries(map).");
  if (value instanceof Set || value instanceof Iterator) refuseValue("a Set or an iterator", "Convert it with [...it].");
  for (const key of Object.keys(value)) check(value[key], depth + 1);
}

/**
 * Throws for what JSON.stringify would drop or spoil in silence. An undefined member counts as absent.
 * @param {any} value @param {number} depth @returns {void}
 */
function check(value, depth) {
  if (typeof value === "number") return checkNumber(value);
  if (typeof value === "function") refuseValue("a function", "Call it, and use what it returns.");
  if (typeof value === "symbol") refuseValue("a Symbol", "Use a string.");
  if (typeof value !== "object" || value === null) return;
  if (depth >= limits.depth) {
    throw new Refusal(`the result contains itself, or nests over ${limits.depth} deep`, "Flatten it.", true);
  }
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; ++index) check(value[index], depth + 1);
  } else if (Object.getPrototypeOf(value) === Object.prototype && value.toJSON === undefined) {
    for (const key in value) check(value[key], depth + 1);
  } else {
    checkInstance(value, depth);
  }
}

/**
 * For a value that came from `read`. `key` is the name under which it was found, if that is known.
 * @param {any} value @param {string} [key] @returns {string}
 */
function writeUnchecked(value, key = "") {
  if (spellings === null) return nativeStringify(value);
  return nativeStringify(value, function (name, member) {
    if (typeof member !== "number") return member;
    const spelling = spellings.find(this, typeof value === "number" ? key : name, member);
    if (spelling) return rawJSON(spelling);
    return Number.isFinite(member) ? member : refuseValue(String(member), "Leave such a number where it is.");
  });
}

/** @param {any} value @param {string} [key] @returns {string} */
function write(value, key) {
  if (spellings === null && Number.isFinite(value)) return `${value}`;
  check(value, 0);
  const text = writeUnchecked(value, key) ?? refuseValue("undefined", "Make toJSON return a value.");
  if (text.length > limits.resultBytes) {
    throw new Refusal(`the result is over the limit of ${limits.resultBytes >> 20} MiB`, "Make it smaller.", true);
  }
  return text;
}

