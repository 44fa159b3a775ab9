import js from "@eslint/js";
import { defineConfig } from "eslint/config";

export default defineConfig({
  extends: [js.configs.recommended],
  languageOptions: { sourceType: "script" },
  rules: {
    // The page concatenates the files into one script. ESLint sees one file at a time, so `tsc` resolves the names.
    "no-undef": "off",
    "no-var": "error",
    "prefer-const": "error",
    eqeqeq: "error",
    // Users' text must never be parsed as code or as markup.
    "no-eval": "error",
    "no-new-func": "error",
    "no-restricted-properties": [
      "error",
      { property: "innerHTML", message: "Use textContent." },
      { property: "outerHTML", message: "Use textContent." },
      { property: "insertAdjacentHTML", message: "Use textContent." },
    ],
  },
});
