import type { Command, Specialist } from "../crew/declare.ts"
import { designCommand, webdev } from "./design.ts"
import { docsCommand, studyCommand } from "./docs.ts"
import { graphCommand } from "./graph.ts"
import { scribe, student } from "./scribe.ts"
import { skillCommand, skillfinder } from "./skills.ts"
import { tester, testUiCommand } from "./test-ui.ts"

export const KNOWLEDGE_SPECIALISTS: Specialist[] = [scribe, student, tester, webdev, skillfinder]
export const KNOWLEDGE_COMMANDS: Command[] = [
  docsCommand,
  studyCommand,
  graphCommand,
  designCommand,
  testUiCommand,
  skillCommand,
]
