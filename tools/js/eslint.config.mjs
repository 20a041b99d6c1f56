import js from "@eslint/js";

export default [
    {ignores: ["build*/", ".deps/"]},
    js.configs.recommended,
    // TypeScript finds undefined names, with the browser's and Node's own declarations.
    {rules: {"no-undef": "off", "eqeqeq": "error", "prefer-const": "error", "no-var": "error"}},
    {files: ["**/*.js"], languageOptions: {sourceType: "script"}},
];
