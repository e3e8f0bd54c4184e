import { defineConfig } from "vitest/config"
import { BaseSequencer } from "vitest/node"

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

/** vitest takes a short file for a quick one, and would leave the gate's cases to run last, on one core. */
class SlowFirst extends BaseSequencer {
  async sort(files) {
    const rank = ({ project, moduleId }) =>
      project.name === "alone" ? 2 : Number(!/tests\/(e2e|proof\/(gate|results)|run)\//.test(moduleId))
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b))
  }
}

export default defineConfig({
  test: {
    sequence: { sequencer: SlowFirst },
    projects: [
      project("luff", 0, { include: ["tests/**/*.test.ts"], exclude: [ALONE] }),
      project("alone", 1, { include: [ALONE] }),
    ],
  },
})
