import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/"] },
  js.configs.recommended,
  { files: ["templates/**/*.js"], languageOptions: { globals: globals.browser }, rules: { eqeqeq: "error" } },
];
