// One message on its way through a program.
//
// Its state is JSON text and a list of assignments. Parsed values are only a cache, dropped whenever a script may have
// changed them, so an operation that fails or is stopped leaves nothing behind. The watchdog stops a script only at a
// call or a loop: an operation takes effect in one run of plain assignments at its end.

/**
 * A Program is what `Planner` in program.cpp describes, with what `load` adds. A Code is one piece of the user's.
 * @typedef {string | number} Key
 * @typedef {{body: boolean, attributes: boolean, meta: boolean, vars: boolean, locals: boolean,
 *   params: boolean}} Reads
 * @typedef {{source: string, label: string, showsLines: boolean, mutates: boolean, reads: Reads, path: Key[],
 *   run: Function, lastName: string}} Code
 * @typedef {{operations: {kind: string, into: string, codes: Code[]}[], reads: Reads, seesWholeBody: boolean,
 *   members: Map<Key, {tag: string, assignments: number, writtenFor: number}>, literals: Set<number>,
 *   mayShare: boolean}} Program
 * @typedef {{path: Key[], text: string, plain?: string | number}} Edit
 */

/** @type {(value: unknown) => boolean} */
const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const noLocals = Object.freeze({});

/** @param {any} holder @param {Key} key @param {number} depth */
function checkHolder(holder, key, depth) {
  const isIndex = typeof key === "number";
  if (isIndex ? Array.isArray(holder) : isObject(holder)) {
    if (!isIndex || key <= holder.length) return;
    throw new Refusal(`index ${key} would leave a gap in the array`, "Set an element that exists, or the next one.");
  }
  if (depth === 0) {
    throw new Refusal(
      `the body is ${kindOf(holder)}, and only an object has fields`,
      "Decode it as JSON first, or wrap it with a function step: return {value: body}.",
    );
  }
  throw new Refusal(
    `the path leads through ${kindOf(holder)}, where it needs ${isIndex ? "an array" : "an object"}`,
    "Correct the path, or set that field to {} or [] first.",
  );
}

/** @param {any} holder @param {Key} key @param {any} value */
function put(holder, key, value) {
  if (key === "__proto__") define(holder, key, value);
  else holder[key] = value;
}

/** @param {any} body @param {Edit} edit */
function assign(body, { path, text, plain }) {
  let holder = body;
  const last = path.length - 1;
  for (let depth = 0; depth < last; ++depth) {
    const key = path[depth];
    checkHolder(holder, key, depth);
    if (!Object.hasOwn(holder, key) || holder[key] === null) put(holder, key, typeof path[depth + 1] === "number" ? [] : {});
    holder = holder[key];
  }
  checkHolder(holder, path[last], last);
  const value = plain ?? read(text);
  put(holder, path[last], value);
  spellings?.note(holder, String(path[last]), value, text);
}

/**
 * True if reading back its JSON would give the same value.
 * @param {unknown} value @returns {boolean}
 */
function isPlain(value) {
  return typeof value === "string" || (typeof value === "number" && value !== 0 && Math.abs(value) < 2 ** 53);
}

/**
 * The new text of `attributes` or `vars`, or null if it is as it was.
 * @param {string} name @param {?string} before @param {unknown} value @returns {?string}
 */
function changedText(name, before, value) {
  if (before === null) return null;
  if (!isObject(value)) throw new Refusal(`${name} must stay an object, and became ${kindOf(value)}`, "Assign {} to empty it.");
  const after = write(value);
  return after === before ? null : after;
}

class Message {
  /** @param {Program} program @param {string[]} fields @param {number} at */
  constructor(program, fields, at) {
    const reads = program.reads;
    this.program = program;
    this.bodyText = reads.body ? fields[at++] : "null";
    this.attributesText = reads.attributes ? fields[at++] : "{}";
    this.metaPart = reads.meta ? takePart(fields[at++]) : emptyPart;
    this.varsPart = reads.vars ? takePart(fields[at++]) : emptyPart;
    this.localsText = reads.locals ? fields[at++] : "{}";
    this.paramsPart = reads.params ? takePart(fields[at++]) : emptyPart;
    this.end = at;
    this.mayShare = program.mayShare;
    this.hasShared = false;
    /** What `set` did to the body since `bodyText`. Only the first `keptEdits` are of completed operations. */
    this.edits = [];
    this.keptEdits = 0;
    this.newBody = this.newAttributes = this.newVars = false;
    this.values = "";
    this.completed = 0;
    this.code = null;
    this.forget();
  }

  /** @returns {void} */
  forget() {
    this.cachedBody = this.cachedAttributes = this.cachedMeta = this.cachedVars = undefined;
    this.cachedLocals = this.cachedParams = undefined;
  }

  /** @returns {any} */
  body() {
    if (this.cachedBody === undefined) {
      const body = read(this.bodyText);
      for (let index = 0; index < this.edits.length; ++index) assign(body, this.edits[index]);
      this.cachedBody = body;
    }
    return this.cachedBody;
  }

  /** @returns {object} */
  attributes() {
    return (this.cachedAttributes ??= read(this.attributesText) ?? {});
  }

  /** @returns {object} */
  vars() {
    return (this.cachedVars ??= this.parse(this.varsPart));
  }

  /** @param {Part} part @returns {object} */
  parse(part) {
    const shared = this.mayShare ? part.sharedValue() : undefined;
    this.hasShared ||= shared !== undefined;
    return shared ?? read(part.text) ?? {};
  }

  /** @param {Code} code @returns {any} */
  call(code) {
    this.code = code;
    const reads = code.reads;
    const body = reads.body ? this.body() : undefined;
    const attributes = reads.attributes ? this.attributes() : undefined;
    const meta = reads.meta ? (this.cachedMeta ??= this.parse(this.metaPart)) : undefined;
    const vars = reads.vars ? this.vars() : undefined;
    const locals = reads.locals ? (this.cachedLocals ??= read(this.localsText) ?? noLocals) : noLocals;
    const hasParams = reads.params && this.paramsPart.text !== "null";
    const params = hasParams ? (this.cachedParams ??= this.parse(this.paramsPart)) : undefined;
    if (code.mutates) this.forget();
    const run = code.run;
    return run(body, attributes, meta, vars, locals.error, locals.item, locals.index, params);
  }

  /** @param {Code} code @returns {boolean} */
  filter(code) {
    const verdict = this.call(code);
    if (typeof verdict === "boolean") return verdict;
    throw new Refusal(
      `the condition gave ${kindOf(verdict)}, not true or false`,
      "Compare the value, as in body.total > 0 or body.id !== undefined.",
    );
  }

  /** @param {Code[]} codes */
  set(codes) {
    for (let index = 0; index < codes.length; ++index) {
      const code = codes[index];
      const value = this.call(code);
      if (value === undefined) {
        throw new Refusal("the value is undefined", "Check the field's name, or give a fallback with ??.");
      }
      const edit = { path: code.path, text: write(value, code.lastName), plain: isPlain(value) ? value : undefined };
      assign(this.body(), edit);
      this.edits.push(edit);
    }
    this.keptEdits = this.edits.length;
  }

  /** @param {Code[]} codes */
  evaluate(codes) {
    let values = "";
    for (const code of codes) {
      const value = this.call(code);
      values += `${FIELD}e${value === undefined ? "" : write(value, code.lastName)}`;
    }
    this.values = values;
  }

  /** @param {Code} code @param {string} into */
  function(code, into) {
    this.code = code;
    const { reads, mutates } = code;
    const attributesBefore = mutates && reads.attributes ? writeUnchecked(this.attributes()) : null;
    const varsGiven = into || (mutates && reads.vars) ? this.vars() : null;
    const varsAreShared = varsGiven !== null && varsGiven === this.varsPart.frozen;
    const varsBefore = varsGiven === null ? null : varsAreShared ? this.varsPart.text : writeUnchecked(varsGiven);
    let bodyBefore = mutates && reads.body ? writeUnchecked(this.body()) : null;

    let [result, body, attributes, vars] = this.call(code);
    let bodyAfter = null;
    if (result !== undefined && !into) {
      bodyAfter = write(result);
      if (!mutates && reads.body && this.program.seesWholeBody) bodyBefore = writeUnchecked(this.body());
    } else if (bodyBefore !== null) {
      if (body === undefined) throw new Refusal("the body became undefined", "Assign or return a value; null is one.");
      bodyAfter = write(body);
    }
    if (into && isObject(vars)) vars = { ...vars, [into]: result };
    const attributesAfter = changedText("attributes", attributesBefore, attributes);
    const varsAfter = varsAreShared && vars === varsGiven ? null : changedText("vars", varsBefore, vars);
    if (bodyAfter === bodyBefore) bodyAfter = null;
    if (bodyAfter !== null || varsAfter !== null) this.forget();

    if (bodyAfter !== null) {
      this.bodyText = bodyAfter;
      this.edits = [];
      this.keptEdits = 0;
      this.newBody = true;
    }
    if (attributesAfter !== null) {
      this.attributesText = attributesAfter;
      this.newAttributes = true;
    }
    if (varsAfter !== null) {
      this.varsPart = new Part(varsAfter);
      this.newVars = true;
    }
  }

  /** Undoes an operation that did not reach its end. @returns {void} */
  rollBack() {
    this.edits.length = this.keptEdits;
    this.forget();
  }

  /**
   * The count of completed operations, then a tagged field for each change. See `read_record` in wire.cpp.
   * @returns {string}
   */
  record() {
    let record = `${this.completed}${this.values}`;
    if (this.newBody) record += `${FIELD}b${this.bodyText}`;
    if (this.newAttributes) record += `${FIELD}a${this.attributesText}`;
    if (this.newVars) record += `${FIELD}v${this.varsPart.text}`;
    return this.edits.length === 0 ? record : record + this.editedMembers();
  }

  /**
   * Each member of the body that `set` touched, once, in the order in which they were first touched.
   * @returns {string}
   */
  editedMembers() {
    const edits = this.edits;
    let fields = "";
    for (let index = 0; index < edits.length; ++index) {
      const { path, text } = edits[index];
      const member = this.program.members.get(path[0]);
      if (member.writtenFor === messageCount) continue;
      member.writtenFor = messageCount;
      const isFinal = member.assignments === 1 && path.length === 1;
      fields += member.tag + (isFinal ? text : writeUnchecked(this.body()[path[0]], path[0]));
    }
    return fields;
  }
}

