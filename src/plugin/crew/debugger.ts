import system from "../../prompts/crew/debugger.md"
import type { Specialist } from "./declare.ts"

export const debuggerAgent: Specialist = {
  name: "debugger",
  description: "Reproduces a fault, finds its cause and makes the smallest fix",
  routed: "a bug with unknown cause",
  system,
  tools: ["read", "grep", "glob", "edit", "write", "shell"],
  writes: "project",
}
