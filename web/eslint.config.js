import typescript from "typescript-eslint";

export default typescript.config(
  { ignores: ["dist", "generated", "eslint.config.js"] },
  typescript.configs.recommendedTypeChecked,
  { languageOptions: { parserOptions: { projectService: true } } },
);
