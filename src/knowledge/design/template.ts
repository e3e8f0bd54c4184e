import { readText } from "../../system/files.ts"
import { colourSections, contrastRemarks } from "./document.ts"
import type { Measured } from "./measure.ts"
import { contrast, isDark, opposite, type Role, type Theme } from "./theme.ts"

/** What templates call each role. A label has the first role that fits it. */
const LABELS: [Role, RegExp][] = [
  ["on-primary", /\bon[- ]primary\b/],
  ["muted", /\b(muted|(secondary|subtle)[- ]text|text[- ]secondary)\b/],
  ["link", /\blinks?\b/],
  ["border", /\b(border|hairline|divider)\b/],
  ["heading", /\bheadings?\b/],
  ["text", /\b(text|ink|foreground)\b/],
  ["surface", /\b(surface|card)\b/],
  ["background", /\b(background|canvas|bg)\b/],
  ["primary", /\b(primary|brand|accent)\b/],
]
const COLOUR_LINE = /^(.{1,80}?)(#[\da-f]{6}|#[\da-f]{3})\b(.{0,60})/gim
const HAS_BOTH = /^(#+ .*\b(dark|light) (theme|mode)|\|.*\blight\b.*\|.*\bdark\b)/im

/** A template as it is. If it labels the colours of only one theme, the other is derived and added. */
export function fromTemplate(path: string): { design: string; remarks: string[] } {
  const text = readText(path) ?? ""
  const copied = `It is a copy of ${path}.`
  if (HAS_BOTH.test(text))
    return { design: text, remarks: [`${copied} It has its own themes, which were not checked.`] }
  const theme = themeIn(text)
  if (!theme)
    return {
      design: text,
      remarks: [`${copied} It labels no background and text colour, so no second theme was derived.`],
    }
  const [own, derived] = [
    { colours: theme, origin: "template" },
    { colours: opposite(theme), origin: "derived" },
  ] as const
  const themes: Measured["themes"] = isDark(theme.background)
    ? { light: derived, dark: own }
    : { light: own, dark: derived }
  const remarks = contrastRemarks(themes)
  const added = [
    "## Light and dark themes",
    remarks.map((remark) => `- ${remark}`).join("\n"),
    ...colourSections(themes),
  ]
  return {
    design: `${[text.replaceAll("\r\n", "\n").trimEnd(), ...added].join("\n\n")}\n`,
    remarks: [copied, ...remarks],
  }
}

function themeIn(template: string): Theme | undefined {
  const found: Partial<Theme> = {}
  const roleOf = (words: string): Role | undefined => LABELS.find(([, label]) => label.test(words.toLowerCase()))?.[0]
  for (const [, before = "", colour = "", after = ""] of template.matchAll(COLOUR_LINE)) {
    const role = roleOf(before) ?? roleOf(after)
    if (role) found[role] ??= colour.toLowerCase()
  }
  const { background, text } = found
  // With less, the two labels do not belong to one theme.
  return background && text && contrast(background, text) >= 3 ? { ...found, background, text } : undefined
}
