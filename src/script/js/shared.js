// The items of a loop all come with the same `vars` and `meta`. Parsing those for each would take quadratic time.

/** @param {any} value @returns {any} */
function freezeDeeply(value) {
  if (typeof value !== "object" || value === null) return value;
  for (const member of Object.values(value)) freezeDeeply(member);
  return Object.freeze(value);
}

/** One part of the scope, as the latest message had it. */
class SharedPart {
  text = "{}";
  /** Freezing costs about as much as parsing does, so it waits for this sign of a loop. */
  isRepeated = false;
  /** @type {any} */
  frozen = undefined;

  /** An empty field stands for the same text again. @param {string} field @returns {string} */
  take(field) {
    this.isRepeated = field === "";
    if (!this.isRepeated) {
      this.text = field;
      this.frozen = undefined;
    }
    return this.text;
  }

  /** The frozen value of `text`, or undefined if the message must parse its own. @param {string} text @returns {any} */
  valueFor(text) {
    // The spellings of long decimals belong to one message.
    if (!this.isRepeated || spellings !== null || text !== this.text) return undefined;
    if (this.frozen === undefined) {
      const value = read(text);
      this.frozen = spellings === null ? freezeDeeply(value) : null;
    }
    return this.frozen ?? undefined;
  }
}

const sharedMeta = new SharedPart();
const sharedVars = new SharedPart();
