# Dependencies that dist/ is built without. One that is missing here costs only its download.
[
  "@biomejs/biome"
  "@opencode/plugin"
  "jest"
  "pnpm"
  "typescript"
  "vitest"
]
