#!/usr/bin/env node
import { CommanderError } from "commander"
import { LuffError, messageOf } from "../system/errors.ts"
import { printable, printableJson } from "../system/text.ts"
import { createProgram } from "./program.ts"

// A reader that has left, such as `head` or a closed terminal, is no reason to stop cleaning up.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {})

try {
  await createProgram().parseAsync()
} catch (error) {
  const interrupted = error instanceof Error && error.name === "AbortError"
  if (error instanceof CommanderError) process.exitCode = error.exitCode && 2
  else {
    process.exitCode = interrupted ? 130 : error instanceof LuffError ? error.exitCode : 1
    const isExpected = interrupted || error instanceof LuffError || !(error instanceof Error) || "syscall" in error
    console.error(`luff: ${printable(isExpected ? messageOf(error) : (error.stack ?? error.message))}`)
  }
  if (process.exitCode && process.argv.includes("--json"))
    console.log(printableJson(JSON.stringify({ error: messageOf(error) })))
}
