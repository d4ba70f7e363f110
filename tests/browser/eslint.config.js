// Run from the top of the source tree; see browser.mk.
import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["server/web/vendor/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      curly: "error",
      eqeqeq: "error",
      "max-lines-per-function": ["error", 90],
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  { files: ["server/web/**"], languageOptions: { globals: { d3: "readonly" } } },
  { files: ["tests/browser/**"], languageOptions: { globals: globals.node } },
];
