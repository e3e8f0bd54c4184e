import { defineConfig } from "vitest/config"

const ALONE = "tests/e2e/privacy.test.ts"
// As in the build.
const markdown = {
  name: "markdown",
  transform: (text, file) => (file.endsWith(".md") ? `export default ${JSON.stringify(text)}` : undefined),
}
const project = (name, groupOrder, files) => ({
  plugins: [markdown],
  test: { name, sequence: { groupOrder }, testTimeout: 120_000, hookTimeout: 120_000, maxWorkers: 2, ...files },
})

export default defineConfig({
  test: {
    projects: [
      project("luff", 0, { include: ["tests/**/*.test.ts"], exclude: [ALONE] }),
      project("alone", 1, { include: [ALONE] }),
    ],
  },
})
