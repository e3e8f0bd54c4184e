import * as z from "zod"

const partInput = z.object({
  export: z.string().describe("The one interface that it implements"),
  file: z.string().describe("Its module, from the repository's root"),
  imports: z.array(z.string()).describe("Interfaces that it calls"),
  owns: z.array(z.string()).describe("Other paths that it changes, such as its test"),
  check: z.string().describe("A command that runs its own test"),
  lines: z.number().describe("Estimated lines of code"),
  responsibility: z.string(),
  ensures: z.string().describe("What holds for each result, with an example"),
  errors: z.string().describe("What happens on bad input"),
  effects: z.string().optional(),
  constraints: z.string().optional(),
})

// Bounds are left to validateSplit, whose sentences say what to do.
export const splitInput = z.object({
  wit: z.string().describe("One WIT interface for each part. No worlds."),
  parts: z.array(partInput),
  reason: z.string().optional().describe("Why one part is much larger, or why there are no parts"),
})

export type SplitInput = z.infer<typeof splitInput>
export type PartInput = z.infer<typeof partInput>

export const SPLIT_DESCRIPTION =
  "Split the task into 2 to 8 parts of similar size, each with its own files and check. Imports form no cycle. If it cannot be split, give no parts and a reason. This ends your turn."

export const SPLIT_EXAMPLE: SplitInput = {
  wit: `interface words {
  record word { text: string, start: u32 }
  find-words: func(text: string) -> list<word>;
}
interface longest {
  use words.{word};
  longest-word: func(text: string) -> option<word>;
}`,
  parts: [
    {
      export: "words",
      file: "src/words.js",
      imports: [],
      owns: ["test/words.test.js"],
      check: "node --test test/words.test.js",
      lines: 20,
      responsibility: "Finds the runs of letters in a text.",
      ensures: 'In order of position: "a bc" gives "a" at 0 and "bc" at 2.',
      errors: "None. A text with no letters gives an empty list.",
    },
    {
      export: "longest",
      file: "src/longest.js",
      imports: ["words"],
      owns: ["test/longest.test.js"],
      check: "node --test test/longest.test.js",
      lines: 15,
      responsibility: "Picks a text's longest word.",
      ensures: 'The first wins a tie: "ab cd" gives "ab".',
      errors: "None. A text with no words gives no value.",
    },
  ],
}
