import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import hooks from "eslint-plugin-react-hooks";
import typescript from "typescript-eslint";

export default defineConfig({ ignores: ["dist", "test-results"] }, js.configs.recommended, typescript.configs.strict, {
  files: ["src/**"],
  extends: [typescript.configs.recommendedTypeCheckedOnly, hooks.configs.flat.recommended],
  languageOptions: { parserOptions: { projectService: true } },
  rules: {
    "@typescript-eslint/explicit-function-return-type": "error",
    // It is advice for the React Compiler, which is not used.
    "react-hooks/incompatible-library": "off",
    // Users' text is never markup.
    "no-restricted-syntax": ["error", "[name=/^(dangerouslySetInnerHTML|innerHTML|insertAdjacentHTML)$/]"],
  },
});
