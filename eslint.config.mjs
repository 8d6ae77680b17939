import { readdirSync, readFileSync } from "node:fs";
import js from "@eslint/js";
import globals from "globals";

/** The script runtime's files are joined into one function, so each sees what the others declare. */
function runtimeNames() {
  const folder = new URL("src/script/js/", import.meta.url);
  const source = readdirSync(folder).map((name) => readFileSync(new URL(name, folder), "utf8"));
  const declarations = source.join("\n").matchAll(/^(?:const|let|class|function) (\{.*?\}|\w+)/gm);
  const names = [...declarations].flatMap(([, bound]) => bound.match(/\w+\b(?!:)/g));
  return Object.fromEntries([...names, "progress", "limits"].map((name) => [name, "writable"]));
}

export default [
  { ignores: ["build/", "console/", "**/node_modules/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": ["error", { destructuring: "all" }],
      "no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }],
    },
  },
  { files: ["**/*.mjs"], languageOptions: { globals: globals.node } },
  {
    files: ["src/script/js/*.js"],
    languageOptions: {
      sourceType: "script",
      parserOptions: { ecmaFeatures: { globalReturn: true } },
      globals: runtimeNames(),
    },
    // A file's top-level names are used and assigned in the others.
    rules: { "no-unused-vars": "off", "prefer-const": "off", "no-redeclare": ["error", { builtinGlobals: false }] },
  },
];
