// Shapes the global object that every script shares, then freezes it, so that no message leaves a trace for the next.

/** @param {string} what @returns {Refusal} */
function noWaiting(what) {
  return new Refusal(`scripts cannot wait or do I/O, so ${what} is not available`, "Use an http or exec step.");
}

/** @param {object} holder @param {string} name @param {unknown} value */
function replace(holder, name, value) {
  Object.defineProperty(holder, name, { value, writable: true, configurable: true });
}

/** @param {string[]} names @param {(name: string) => Refusal} refusal */
function refuseGlobals(names, refusal) {
  for (const name of names) {
    const refuse = function () {
      throw refusal(name);
    };
    replace(globalThis, name, new Proxy(refuse, { get: refuse, apply: refuse, construct: refuse }));
  }
}

/** @returns {void} */
function removeWhatOutlivesAMessage() {
  for (const name of ["Atomics", "FinalizationRegistry", "SharedArrayBuffer", "WeakRef", "WebAssembly"]) {
    delete globalThis[name];
  }
  delete Array.fromAsync;
  // RegExp.$1 and its like hold the last match.
  for (const name of Object.getOwnPropertyNames(RegExp)) {
    if (!["prototype", "name", "length", "escape"].includes(name)) delete RegExp[name];
  }
  refuseGlobals(["Promise", "fetch", "require", "setInterval", "setTimeout"], noWaiting);
  refuseGlobals(["console"], () => new Refusal("scripts have no console", 'Use a log step: log: "{{ body.id }}".'));
  refuseGlobals(["eval"], () => new Refusal("scripts cannot run text as code", "Write the code in the script."));
}

/**
 * Has `make` stand between scripts and a built-in constructor.
 * @param {string} name @param {(inputs: any[], construct: () => any, original: any) => any} make
 */
function interceptConstructor(name, make) {
  const original = globalThis[name];
  const proxy = new Proxy(original, {
    construct: (_, inputs, target) => make(inputs, () => Reflect.construct(original, inputs, target), original),
    apply: (_, __, inputs) => make(inputs, () => original(...inputs), original),
  });
  replace(original.prototype, "constructor", proxy);
  replace(globalThis, name, proxy);
}

const errorNames = Object.getOwnPropertyNames(globalThis).filter((name) => name.endsWith("Error"));

/** @returns {void} */
function markAuthoredErrors() {
  for (const name of errorNames) {
    interceptConstructor(name, (_, construct) => {
      const error = construct();
      authored.add(error);
      return error;
    });
  }
}

// The watchdog cannot look in while a built-in runs, so those that can take gigabytes in one call are asked first.
/** @returns {void} */
function guardHugeAllocations() {
  const allow = (bytes) => {
    if (!(bytes > limits.memoryBytes)) return;
    throw new Refusal(limits.memoryMessage, limits.memorySolution, true);
  };
  const guard = (holder, name, bytesOf) => {
    const original = holder[name];
    const { [name]: guarded } = {
      [name](...inputs) {
        allow(bytesOf(this, inputs[0]));
        return Reflect.apply(original, this, inputs);
      },
    };
    replace(holder, name, guarded);
  };
  guard(String.prototype, "repeat", (text, count) => String(text).length * Number(count));
  for (const name of ["padStart", "padEnd"]) guard(String.prototype, name, (_, length) => Number(length));
  guard(Array.prototype, "fill", (array) => array.length * 8);
  for (const name of ["resize", "transfer", "transferToFixedLength"]) {
    guard(ArrayBuffer.prototype, name, (_, length) => Number(length));
  }
  for (const name of Object.getOwnPropertyNames(globalThis).filter((each) => /\d.*Array$|^ArrayBuffer$/.test(each))) {
    interceptConstructor(name, ([size], construct, { BYTES_PER_ELEMENT = 1 }) => {
      allow(Number(typeof size === "object" ? size?.length : size) * BYTES_PER_ELEMENT);
      return construct();
    });
  }
}

/** @returns {void} */
function keepDigitsInScriptsJson() {
  replace(BigInt.prototype, "toJSON", function () {
    return rawJSON(String(this));
  });
  replace(JSON, "parse", (text, reviver) => (reviver ? nativeParse(text, reviver) : read(String(text))));
}

/** @param {object} holder @param {Key} key @param {unknown} value */
function define(holder, key, value) {
  Object.defineProperty(holder, key, { value, writable: true, enumerable: true, configurable: true });
}

/**
 * A frozen prototype would also forbid `error.name = ...` and `counts.constructor = ...` on what inherits from it.
 * @param {object} prototype @param {string[]} names
 */
function allowShadowing(prototype, names) {
  for (const name of names) {
    const { value, configurable, writable } = Object.getOwnPropertyDescriptor(prototype, name) ?? {};
    if (!configurable || !writable) continue;
    Object.defineProperty(prototype, name, {
      get: () => value,
      set(own) {
        define(this, name, own);
      },
    });
    unreachedRoots.push(value);
  }
}

/** Shared objects to which no chain of properties leads from the global object. */
const unreachedRoots = [
  Refusal,
  function* () {},
  [].values(),
  [].values().drop(0),
  ""[Symbol.iterator](),
  "".matchAll(/./g),
  new Map().values(),
  new Set().values(),
  Iterator.from({ next() {} }),
  new Intl.Segmenter().segment(""),
  new Intl.Segmenter().segment("")[Symbol.iterator](),
];

/** @param {unknown[]} roots */
function freezeAll(roots) {
  const reached = new Set(roots);
  for (const each of reached) {
    if (Object(each) !== each) continue;
    Object.freeze(each);
    reached.add(Object.getPrototypeOf(each));
    for (const key of Reflect.ownKeys(each)) {
      const { value, get, set } = Object.getOwnPropertyDescriptor(each, key);
      reached.add(value).add(get).add(set);
    }
  }
}

removeWhatOutlivesAMessage();
markAuthoredErrors();
guardHugeAllocations();
keepDigitsInScriptsJson();
allowShadowing(Object.prototype, Object.getOwnPropertyNames(Object.prototype));
for (const name of errorNames) allowShadowing(globalThis[name].prototype, ["name", "message", "toString", "constructor"]);
freezeAll([globalThis, ...unreachedRoots]);

