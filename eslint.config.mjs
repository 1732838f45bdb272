import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  {
    files: ["web/**"],
    languageOptions: { globals: { ...globals.browser, Cesium: "readonly" } },
    rules: {
      // Attributes, credits and file names are other people's text.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Use textContent, so that text stays text.",
        })),
      ],
    },
  },
  {
    // Tests hold functions that run in the browser too.
    files: ["**/*.mjs"],
    languageOptions: { globals: { ...globals.node, ...globals.browser, Cesium: "readonly" } },
  },
];
