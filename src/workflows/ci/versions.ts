import type { ProjectFiles } from "../../plan/detect.ts"

export type Language = "node" | "python" | "go" | "rust" | "java"

export interface Version {
  /** As in an image's tag. */
  number: string
  /** The project's file that holds just the version, which GitHub's actions read themselves. */
  file?: string
}

/** For a project that names no version of its own. */
export const CURRENT = { node: "26", python: "3.15", go: "1.27", rust: "1.100", java: "25", maven: "3.10" }

/** With no pattern, the version is all that the file holds. */
type Source = [file: string, pattern?: RegExp]

const managers = (name: string): Source[] => [
  [".tool-versions", new RegExp(`^(?:${name})[ \\t]+(.+)`, "m")],
  ...["mise.toml", ".mise.toml"].map((file): Source => [file, new RegExp(`^(?:${name})\\s*=\\s*["']([^"']+)`, "m")]),
]
const GRADLE =
  /(?:JavaLanguageVersion\.of\(|jvmToolchain\(|sourceCompatibility\s*=\s*(?:JavaVersion\.VERSION_|["'])?)(?:1[._])?(\d+)/

/** The first that a project has counts. */
const SOURCES: Record<Language, Source[]> = {
  node: [
    [".nvmrc"],
    [".node-version"],
    ...managers("node|nodejs"),
    ["package.json", /"volta"\s*:\s*\{[^}]*"node"\s*:\s*"([^"]+)/],
    ["package.json", /"engines"\s*:\s*\{[^}]*"node"\s*:\s*"([^"]+)/],
  ],
  python: [[".python-version"], ...managers("python"), ["pyproject.toml", /^(?:requires-)?python\s*=\s*["']([^"']+)/m]],
  go: [...managers("go|golang"), ["go.mod", /^toolchain\s+go(\S+)/m], ["go.mod", /^go\s+(\S+)/m]],
  rust: [["rust-toolchain.toml", /^channel\s*=\s*["']([^"']+)/m], ["rust-toolchain"], ...managers("rust")],
  java: [
    [".java-version"],
    ...managers("java"),
    [".sdkmanrc", /^java=(.+)/m],
    ["pom.xml", /<(?:maven\.compiler\.(?:release|target)|java\.version|release)>\s*([\d.]+)/],
    ["build.gradle.kts", GRADLE],
    ["build.gradle", GRADLE],
  ],
}

export async function versionOf(language: Language, { paths, read }: ProjectFiles): Promise<Version> {
  for (const [file, pattern] of SOURCES[language].filter(([file]) => paths.includes(file))) {
    const text = await read(file)
    const named = pattern ? pattern.exec(text)?.[1] : text.replace(/#.*/g, "")
    if (named !== undefined) return { number: numberIn(language, named), file: pattern ? undefined : file }
  }
  return { number: CURRENT[language] }
}

/** A range with no upper end takes the current version, and any other the lowest that it names. */
function numberIn(language: Language, named: string): string {
  const number = /\d+(\.\d+){0,2}/.exec(named)?.[0]
  const isOpen = /^\s*>=?[^<]*$/.test(named) || (language === "python" && /^\s*(\^|~=\s*\d+\.\d+\s*$)/.test(named))
  if (!number || isOpen || /nightly|beta/.test(named)) return CURRENT[language]
  const parts = language === "java" ? number.replace(/^1\./, "").split(".") : number.split(".")
  const isRange = /[<>^~]/.test(named)
  return parts.slice(0, language === "java" ? 1 : isRange ? (language === "node" ? 1 : 2) : 3).join(".")
}
