import { fenced, listSome } from "../../system/text.ts"
import { oneLine } from "../../web/text/markdown.ts"
import type { Measured, Origin, Scheme } from "./measure.ts"
import type { Sample } from "./sample.ts"
import { contrast, MIN_CONTRAST, PAIRS, ROLES, ranked, readableOn, type Theme } from "./theme.ts"

const SCHEMES: Scheme[] = ["light", "dark"]
const ORIGINS: Record<Origin, string> = {
  scheme: "measured on the page",
  switch: "measured on the page, with its theme switch set",
  template: "taken from the labels in the template",
  derived: "derived from the other one, since the source has none",
}
const TEXTS: Partial<Record<Sample["role"], string>> = {
  h1: "h1",
  h2: "h2",
  h3: "h3",
  other: "body",
  button: "button",
  code: "code",
}

type Themes = Measured["themes"]

/** Where each theme is from, and what in it is hard to read. */
export function contrastRemarks(themes: Themes): string[] {
  const faults = SCHEMES.flatMap((scheme) =>
    PAIRS.flatMap(([ink, ground]) => {
      const [a, b] = [themes[scheme].colours[ink], themes[scheme].colours[ground]]
      if (!a || !b || contrast(a, b) >= MIN_CONTRAST) return []
      return `In the ${scheme} theme, ${ink} on ${ground} has a contrast of ${ratio(a, b)}, under ${MIN_CONTRAST}. ${readableOn(a, b)} would pass.`
    }),
  )
  return [
    ...SCHEMES.map((scheme) => `The ${scheme} theme is ${ORIGINS[themes[scheme].origin]}.`),
    ...(faults.length > 0 ? faults : [`Each pair of text and ground has a contrast of ${MIN_CONTRAST} or more.`]),
  ]
}

/** What the user should know of a design without opening it. */
export function remarksOn({ themes, missing }: Measured): string[] {
  const gaps = `Nothing was loaded from ${listSome(missing, 5)}, so styles from there are missing.`
  return [...contrastRemarks(themes), ...(missing.length > 0 ? [gaps] : [])]
}

export function colourSections(themes: Themes): string[] {
  const both = SCHEMES.map((scheme) => themes[scheme].colours)
  const headings = SCHEMES.map(
    (scheme) => `${scheme === "light" ? "Light" : "Dark"}${themes[scheme].origin === "derived" ? " (derived)" : ""}`,
  )
  const colours = ROLES.map((role) => [role, ...both.map((theme) => theme[role] ?? "")])
  const ratios = PAIRS.map(([ink, ground]) => [
    `${ink} on ${ground}`,
    ...both.map((theme) => ratio(theme[ink], theme[ground])),
  ])
  return [
    table(["Role", ...headings], colours),
    table(["Contrast", ...headings], ratios),
    fenced(variables(themes.light.colours, themes.dark.colours), "css"),
  ]
}

export function designDocument(source: string, measured: Measured): string {
  const { themes, samples } = measured
  const sections = {
    Colours: colourSections(themes).join("\n\n"),
    Type: table(["Use", "Size", "Weight", "Line height", "Family"], typeScale(samples)),
    "Space and shape": table(["Token", "Values"], shapes(samples)),
    Components: table(["Part", "Padding", "Radius", "Shadow"], components(samples)),
  }
  const remarks = remarksOn(measured).map((remark) => `- ${remark}`)
  return `${[
    "# Design",
    `From the styles that a browser computed for \`${oneLine(source, 200).replaceAll("`", "")}\`. Use these values in the interface.`,
    remarks.join("\n"),
    ...Object.entries(sections).flatMap(([heading, text]) => (text ? [`## ${heading}`, text] : [])),
  ].join("\n\n")}\n`
}

/** Rounded down, so that a figure of 4.5 has passed. */
function ratio(a: string | undefined, b: string | undefined): string {
  return a && b ? (Math.floor(contrast(a, b) * 100) / 100).toFixed(2) : ""
}

function table(headings: string[], rows: string[][]): string {
  const filled = rows.filter((row) => row.slice(1).some(Boolean))
  const line = (cells: string[]): string => `| ${cells.join(" | ")} |`
  return filled.length > 0 ? [line(headings), line(headings.map(() => "---")), ...filled.map(line)].join("\n") : ""
}

/** The row that most samples give. */
function usual(samples: Sample[], cells: (sample: Sample) => string[], weigh?: (sample: Sample) => number): string[] {
  return ranked(samples, (each) => cells(each).join("|"), weigh)[0]?.split("|") ?? []
}

function typeScale(samples: Sample[]): string[][] {
  const cells = ({ fontSize, fontWeight, lineHeight, font }: Sample): string[] => [
    fontSize,
    fontWeight,
    lineHeight,
    font,
  ]
  const rows = Object.entries(TEXTS).map(([role, name]) => [
    name,
    ...usual(
      samples.filter((each) => each.role === role),
      cells,
      ({ chars }) => chars,
    ),
  ])
  const body = rows.find(([name]) => name === "body")
  return rows.map((row) => (row !== body && row[4] && row[4] === body?.[4] ? row.with(4, "as body") : row))
}

function shapes(samples: Sample[]): string[][] {
  const common = (pick: (sample: Sample) => string, most: number, among = samples): string[] =>
    ranked(among, pick)
      .filter((value) => value !== "0px")
      .slice(0, most)
  const rising = (values: string[]): string =>
    values.sort((a, b) => Number.parseFloat(a) - Number.parseFloat(b)).join(", ")
  const spaced = samples.flatMap((each) => [each.gap, ...each.padding.split(" ")].map((gap) => ({ ...each, gap })))
  const columns = samples.filter(({ maxWidth }) => Number.parseFloat(maxWidth) >= 480)
  return [
    ["Spacing", rising(common(({ gap }) => gap, 8, spaced))],
    ["Radii", rising(common(({ radius }) => radius, 4))],
    [
      "Content width",
      ranked(
        columns,
        ({ maxWidth }) => maxWidth,
        ({ area }) => area,
      )[0] ?? "",
    ],
    ["Shadows", common(({ shadow }) => shadow, 2).join("; ")],
  ]
}

function components(samples: Sample[]): string[][] {
  const boxes = samples.filter(({ fill, behind, border, shadow }) => fill !== behind || border || shadow)
  const parts = {
    Button: boxes.filter(({ role }) => role === "button"),
    Field: boxes.filter(({ role }) => role === "input"),
    Card: boxes.filter(
      ({ role, isWide, area, padding }) => role === "other" && !isWide && area > 10_000 && padding !== "0px",
    ),
  }
  return Object.entries(parts).map(([name, found]) => [
    name,
    ...usual(found, ({ padding, radius, shadow }) => [padding, radius, shadow]),
  ])
}

function variables(light: Theme, dark: Theme): string {
  const lines = (theme: Theme, indent: string): string[] =>
    ROLES.flatMap((role) => (theme[role] ? `${indent}--${role}: ${theme[role]};` : []))
  return [
    ...[":root {", "  color-scheme: light dark;", ...lines(light, "  "), "}"],
    ...["@media (prefers-color-scheme: dark) {", "  :root {", ...lines(dark, "    "), "  }", "}"],
  ].join("\n")
}
