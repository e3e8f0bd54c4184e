import * as z from "zod"
import { SPLIT_DESCRIPTION, splitInput } from "../split/input.ts"
import { anyCase } from "./any-case.ts"
import { ORACLE_CONTROL } from "./oracle-control.ts"

export const MAX_QUESTIONS = 5

export const finishInput = z.object({ status: anyCase(["done", "blocked", "split"]), summary: z.string() })

export const verdictInput = z.object({
  // First, so that a model under a grammar has reasoned before it decides.
  findings: z.array(z.string()),
  status: anyCase(["complete", "incomplete", "blocked"]),
  integrity: anyCase(["clean", "suspect"]),
  contract: anyCase(["aligned", "unknown"]),
})

export const askInput = z.object({ questions: z.array(z.string().min(1)).min(1).max(MAX_QUESTIONS) })

export const researchInput = z.object({ question: z.string() })

export type Finish = z.infer<typeof finishInput>
export type Verdict = z.infer<typeof verdictInput>

/** The tools that end a role's turn. */
export const CLOSING_TOOLS = {
  finish: {
    input: finishInput,
    description:
      "End your turn. done: the task is complete. blocked: it cannot be done; say why. split: it is too large.",
  },
  verdict: { input: verdictInput, description: "Give your verdict. This ends your turn." },
  split: { input: splitInput, description: SPLIT_DESCRIPTION },
  oracle_control: ORACLE_CONTROL,
  research: {
    input: researchInput,
    description:
      "Have the librarian look up what the project cannot tell you, such as a library's API or a choice between libraries. The question goes to public search engines: one general sentence, with no code. This ends your turn.",
  },
  ask_user: { input: askInput, description: "Ask the user about an ambiguous request, once. This ends your turn." },
}
