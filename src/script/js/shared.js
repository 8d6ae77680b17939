// The items of a loop all come with the same `vars`, `meta` and `params`. Parsing those for each takes quadratic time.

/** @param {any} value @returns {any} */
function freezeDeeply(value) {
  if (typeof value !== "object" || value === null) return value;
  for (const member of Object.values(value)) freezeDeeply(member);
  return Object.freeze(value);
}

/** The text of a message's `vars`, `meta` or `params`, which later messages may have too. */
class Part {
  /** @param {string} text */
  constructor(text) {
    this.text = text;
    /** Freezing costs about as much as parsing does, so it waits for this sign of a loop. */
    this.isRepeated = false;
    /** @type {any} */
    this.frozen = undefined;
  }

  /** Undefined if the message must parse its own. @returns {any} */
  sharedValue() {
    // The spellings of long decimals belong to one message.
    if (!this.isRepeated || spellings !== null) return undefined;
    if (this.frozen === undefined) {
      const value = read(this.text);
      this.frozen = spellings === null ? freezeDeeply(value) : null;
    }
    return this.frozen ?? undefined;
  }
}

const emptyPart = new Part("{}");
/** By the letter of their slot. @type {Map<string, Part>} */
const keptParts = new Map();

/**
 * A field is JSON, or `=`, a slot's letter and the JSON to keep there, or `#` and the letter of a slot.
 * @param {string} field @returns {Part}
 */
function takePart(field) {
  if (field[0] === "#") {
    const part = keptParts.get(field[1]);
    part.isRepeated = true;
    return part;
  }
  if (field[0] !== "=") return new Part(field);
  const part = new Part(field.slice(2));
  keptParts.set(field[1], part);
  return part;
}
