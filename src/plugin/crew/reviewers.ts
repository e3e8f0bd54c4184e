import * as z from "zod"
import { findingInput } from "../../crew/review/findings.ts"
import { Review, renderReviews } from "../../crew/review/review.ts"
import criticPrompt from "../../prompts/crew/critic.md"
import inspectorPrompt from "../../prompts/crew/inspector.md"
import securityPrompt from "../../prompts/crew/security.md"
import { type Specialist, type Tool, tool } from "./declare.ts"

const findings: Tool<Review> = tool({
  name: "findings",
  description: "Give your findings, worst first. This ends your turn.",
  input: z.object({ findings: z.array(findingInput), summary: z.string().default("") }),
  closes: true,
  execute(input, { state }) {
    state.take(input.findings, input.summary, true)
    return "Recorded."
  },
})

const critique: Tool<Review> = tool({
  name: "critique",
  description: "Give the flaws, worst first, and your verdict. This ends your turn.",
  input: z.object({
    findings: z.array(findingInput),
    verdict: z.string().trim().min(1),
    alternative: z.string().trim().min(1).describe("A cheaper way"),
    experiment: z.string().trim().min(1).describe("What would prove your verdict wrong"),
  }),
  closes: true,
  execute({ findings, verdict, alternative, experiment }, { state }) {
    const summary = `Verdict: ${verdict}\nCheaper: ${alternative}\nWhat would prove this wrong: ${experiment}`
    // An idea may have no file yet.
    state.take(findings, summary, false)
    return "Recorded."
  },
})

const reviewer: Omit<Specialist<Review>, "name" | "description" | "system"> = {
  tools: ["read", "grep", "glob", "shell"],
  writes: [],
  readOnly: true,
  start: ({ root, site }) => new Review({ root, directory: site.place.directory }),
  ran: (review, command, output) => void review.ran.push({ command, output }),
  report: (review, words) => renderReviews([review], words),
}

export const critic: Specialist<Review> = {
  ...reviewer,
  name: "critic",
  description: "Attacks an idea: its flaws, a cheaper way, and the experiment that would settle it",
  routed: "attack an idea",
  system: criticPrompt,
  own: [critique],
}

export const security: Specialist<Review> = {
  ...reviewer,
  name: "security",
  description: "Looks for what can be exploited in code, dependencies and configuration",
  routed: "find vulnerabilities",
  system: securityPrompt,
  own: [findings],
}

export const inspector: Specialist<Review> = {
  ...reviewer,
  name: "inspector",
  description: "Looks for code that could be deleted or made simpler",
  system: inspectorPrompt,
  own: [findings],
}
