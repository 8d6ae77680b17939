import js from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import typescript from "typescript-eslint";

export default typescript.config(
  { ignores: ["dist", "test-results"] },
  js.configs.recommended,
  typescript.configs.strict,
  {
    files: ["src/**"],
    extends: [typescript.configs.recommendedTypeCheckedOnly, hooks.configs["flat/recommended"]],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": "error",
      // Users' text is never markup.
      "no-restricted-syntax": ["error", "[name=/^(dangerouslySetInnerHTML|innerHTML|insertAdjacentHTML)$/]"],
    },
  },
);
