import { clampChroma, formatHex, modeLrgb, modeOklch, modeRgb, useMode as register, wcagContrast } from "culori/fn"
import type { PageSamples, Sample } from "./sample.ts"

register(modeRgb)
register(modeLrgb)
const oklch = register(modeOklch)

/** WCAG 2, level AA, for ordinary text. */
export const MIN_CONTRAST = 4.5

export const ROLES = [
  "background",
  "surface",
  "text",
  "heading",
  "muted",
  "link",
  "primary",
  "on-primary",
  "border",
] as const
export type Role = (typeof ROLES)[number]
/** A role that the page has no example of is left out. */
export type Theme = Record<"background" | "text", string> & Partial<Record<Role, string>>

/** Text, and what it stands on. */
export const PAIRS: [Role, Role][] = [
  ["text", "background"],
  ["text", "surface"],
  ["heading", "background"],
  ["muted", "background"],
  ["link", "background"],
  ["on-primary", "primary"],
]

export const contrast = (a: string, b: string): number => wcagContrast(a, b)
export const isDark = (colour: string): boolean => contrast(colour, "#ffffff") > contrast(colour, "#000000")

/** The values that there are, the weightiest first. */
export function ranked(
  samples: Sample[],
  pick: (sample: Sample) => string | undefined,
  weigh = (_: Sample): number => 1,
): string[] {
  const weights = new Map<string, number>()
  for (const sample of samples) {
    const [value, weight] = [pick(sample), weigh(sample)]
    if (value && weight > 0) weights.set(value, (weights.get(value) ?? 0) + weight)
  }
  return [...weights].sort(([, a], [, b]) => b - a).map(([value]) => value)
}

/** Undefined for a page with no text. */
export function themeOf(page: PageSamples): Theme | undefined {
  const { samples } = page
  const background = backgroundOf(page)
  const filled = samples.filter(({ fill, behind }) => fill !== behind && fill !== background)
  const panels = filled.filter(({ role, fill }) => role !== "button" && contrast(fill, background) < 2)
  const [surface] = ranked(
    panels,
    ({ fill }) => fill,
    ({ area }) => area,
  )
  const plain = samples.filter(({ fill }) => fill === background || fill === surface)
  const inks = (role: RegExp): string[] =>
    ranked(
      plain,
      (each) => (role.test(each.role) && each.color !== each.fill ? each.color : undefined),
      ({ chars }) => chars,
    )
  const [text] = [...inks(/other/), ...inks(/./)]
  if (!text) return undefined
  const buttons = filled.filter(({ role }) => role === "button")
  // One coloured button says more about the brand than ten grey ones.
  const [primary] = ranked(
    buttons,
    ({ fill }) => fill,
    ({ fill }) => contrast(fill, background) - 1 + 100 * chromaOf(fill),
  )
  const onPrimary = samples.filter(({ role, fill }) => role === "button" && fill === primary)
  const links = inks(/link/)
  const edged = plain.filter(({ role, border, fill }) => role !== "button" && border !== fill)
  return {
    ...{ background, surface, text, primary, heading: inks(/h\d/)[0] },
    muted: inks(/other/).find((ink) => contrast(ink, background) < contrast(text, background) && chromaOf(ink) < 0.06),
    link: links.find((ink) => chromaOf(ink) >= 0.06) ?? links[0],
    "on-primary": ranked(
      onPrimary,
      ({ color }) => color,
      ({ chars }) => chars + 0.01,
    )[0],
    border: ranked(edged, ({ border }) => border)[0],
  }
}

/** The colour that covers most of the page from side to side. */
function backgroundOf({ canvas, area, samples }: PageSamples): string {
  const covered = new Map([[canvas, area]])
  for (const { fill, behind, area } of samples.filter(({ isWide, fill, behind }) => isWide && fill !== behind)) {
    covered.set(fill, (covered.get(fill) ?? 0) + area)
    covered.set(behind, (covered.get(behind) ?? 0) - area)
  }
  return [...covered].sort(([, a], [, b]) => b - a)[0]?.[0] ?? canvas
}

/** The theme for the other colour scheme. Each colour keeps its hue, and each pair has enough contrast. */
export function opposite(theme: Theme): Theme {
  const toDark = !isDark(theme.background)
  const base = toDark ? 0.2 : 0.98
  const mirrored = (colour: string, maxChroma: number, maxDistance: number): string => {
    const distance = Math.min(Math.abs(lightnessOf(colour) - lightnessOf(theme.background)), maxDistance)
    return withLightness(colour, base + (toDark ? distance : -distance), maxChroma)
  }
  const background = mirrored(theme.background, 0.03, 0)
  const surface = theme.surface && withLightness(theme.surface, base + (toDark ? 0.05 : -0.04), 0.03)
  const ink = (colour: string): string =>
    readableOn(readableOn(mirrored(colour, 1, 0.74), background), surface ?? background)
  const primary = theme.primary && (contrast(theme.primary, background) >= 3 ? theme.primary : ink(theme.primary))
  const onPrimary = theme["on-primary"]
  return {
    ...{
      background,
      surface,
      primary,
      text: ink(theme.text),
      border: theme.border && mirrored(theme.border, 0.05, 0.5),
    },
    ...{
      heading: theme.heading && ink(theme.heading),
      muted: theme.muted && ink(theme.muted),
      link: theme.link && ink(theme.link),
    },
    "on-primary":
      onPrimary && primary && readableOn(contrast(onPrimary, primary) >= 3 ? onPrimary : background, primary),
  }
}

/** The nearest colour of the same hue that can be read on a ground. */
export function readableOn(colour: string, ground: string): string {
  const step = isDark(ground) ? 0.01 : -0.01
  let found = colour
  for (let lightness = lightnessOf(colour); contrast(found, ground) < MIN_CONTRAST; lightness += step) {
    if (lightness < -0.02 || lightness > 1.02) return step > 0 ? "#ffffff" : "#000000"
    found = withLightness(colour, lightness)
  }
  return found
}

const lightnessOf = (colour: string): number => oklch(colour)?.l ?? 0
const chromaOf = (colour: string): number => oklch(colour)?.c ?? 0

function withLightness(colour: string, lightness: number, maxChroma = 1): string {
  const [l, c] = [Math.min(1, Math.max(0, lightness)), Math.min(chromaOf(colour), maxChroma)]
  return formatHex(clampChroma({ mode: "oklch", l, c, h: oklch(colour)?.h ?? 0 }, "oklch"))
}
