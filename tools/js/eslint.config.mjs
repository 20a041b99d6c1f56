import js from "@eslint/js";
import typescript from "typescript-eslint";

export default [
    {ignores: ["build*/", ".deps/", "bindings/js/dist/", "bindings/js/src/api.ts"]},
    js.configs.recommended,
    ...typescript.configs.recommended.map((config) => ({...config, files: ["**/*.ts"]})),
    {files: ["**/*.ts"], rules: {"@typescript-eslint/no-unused-vars": ["error", {ignoreRestSiblings: true, argsIgnorePattern: "^_"}]}},
    // TypeScript finds undefined names, with the browser's and Node's own declarations.
    {rules: {"no-undef": "off", "eqeqeq": "error", "prefer-const": "error", "no-var": "error"}},
    {files: ["**/*.js"], languageOptions: {sourceType: "script"}},
];
