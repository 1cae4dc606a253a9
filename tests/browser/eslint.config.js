// Paths are from the top of the project, where `make lint-browser` runs.
import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["tests/fixtures/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      "no-shadow": "error",
      "no-eval": "error",
      "no-control-regex": "off",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "A record's text must stay text.",
        })),
      ],
    },
  },
  { files: ["src/**"], languageOptions: { globals: globals.browser } },
  { files: ["tests/**"], languageOptions: { globals: globals.node } },
];
