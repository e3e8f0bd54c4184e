import * as z from "zod"

const hex = z.string().regex(/^#[\da-f]{6}$/)
const size = z.number().min(0).max(1e12)
/** A page's script can forge any of this, and agents will read it. Only what looks like the value is kept. */
const css = (pattern: RegExp): z.ZodCatch<z.ZodString> => z.string().regex(pattern).catch("")

const sample = z.object({
  role: z.enum(["h1", "h2", "h3", "code", "button", "input", "link", "other"]),
  /** Of its own text. */
  chars: size,
  area: size,
  /** It spans the window. */
  isWide: z.boolean(),
  /** Colours are as seen, with transparency worked in. */
  color: hex,
  fill: hex,
  behind: hex,
  border: hex.optional(),
  font: css(/^(("[\p{L}\d ._-]{1,40}"|[\p{L}\d ._-]{1,40})(, |$)){1,20}$/u),
  fontSize: css(/^[\d.]{1,9}px$/),
  fontWeight: css(/^\d{1,4}$/),
  lineHeight: css(/^([\d.]{1,9}px|normal)$/),
  radius: css(/^[\d.e+]{1,12}(px|%)$/),
  padding: css(/^([\d.]{1,9}px ?){1,4}$/),
  gap: css(/^[\d.]{1,9}px$/),
  maxWidth: css(/^[\d.]{1,9}px$/),
  shadow: css(/^(rgba?\(|oklch\(|oklab\(|px|inset|[\d\s.,/)-]){1,200}$/),
})

export const pageSamples = z.object({ canvas: hex, area: size, samples: z.array(sample) })
export type Sample = z.infer<typeof sample>
export type PageSamples = z.infer<typeof pageSamples>

/** Runs in the page, so it refers to nothing outside itself. */
export function samplePage(): PageSamples {
  const MAX_ELEMENTS = 6000
  const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })
  const known = new Map<string, string>()
  // Painting turns any notation, such as oklch() with transparency, into the colour on the screen.
  const painted = (under: string, over: string): string => {
    if (!pen || known.has(under + over)) return known.get(under + over) ?? under
    for (const paint of [under, over]) {
      pen.fillStyle = paint
      pen.fillRect(0, 0, 1, 1)
    }
    const bytes = [...pen.getImageData(0, 0, 1, 1).data.slice(0, 3)]
    const colour = `#${bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("")}`
    known.set(under + over, colour)
    return colour
  }

  // A gradient that fills its box counts as its first colour, or light text would seem to stand on white.
  const groundOf = (under: string, style: CSSStyleDeclaration): string => {
    const fills = /^(auto|cover)/.test(style.backgroundSize) && style.backgroundClip !== "text"
    const first = /^[a-z]+-gradient\(.*?\b((?:rgba?|(?:ok)?l(?:ab|ch)|color)\([^)]*\))/.exec(style.backgroundImage)?.[1]
    const plain = painted(under, style.backgroundColor)
    return fills && first ? painted(plain, first) : plain
  }

  const page = document.documentElement
  const probe = page.appendChild(document.createElement("luff-probe"))
  probe.style.setProperty("background-color", "Canvas", "important")
  const blank = groundOf("#ffffff", getComputedStyle(probe))
  probe.remove()
  // The body's ground fills the window only where the root has none.
  const own = getComputedStyle(page)
  const isBare = own.backgroundColor === "rgba(0, 0, 0, 0)" && own.backgroundImage === "none"
  const canvas = groundOf(blank, isBare ? getComputedStyle(document.body ?? page) : own)

  const samples: Sample[] = []
  const visit = (element: Element, behind: string, outer: Sample["role"]): void => {
    const style = getComputedStyle(element)
    if (samples.length >= MAX_ELEMENTS || style.display === "none" || element.localName === "svg") return
    const { width, height } = element.getBoundingClientRect()
    const fill = isBare && element === document.body ? canvas : groundOf(behind, style)
    const isFilledLink = element.matches("a") && fill !== behind && height < 80
    const roles: [Sample["role"], boolean][] = [
      ["button", isFilledLink || element.matches("button, [role=button], input[type=submit], input[type=button]")],
      [
        "input",
        element.matches("input:not([type=checkbox], [type=radio], [type=range], [type=color]), textarea, select"),
      ],
      ["code", element.matches("code, pre")],
      ...(["h1", "h2", "h3"] as const).map((tag): [Sample["role"], boolean] => [tag, element.matches(tag)]),
      ["link", element.matches("a[href]") && outer === "other"],
    ]
    const role = roles.find(([, fits]) => fits)?.[0] ?? outer
    const texts = [...element.childNodes].map((node) => (node.nodeType === Node.TEXT_NODE ? node.textContent : ""))
    const side = (["Top", "Bottom"] as const).find((each) => Number.parseFloat(style[`border${each}Width`]) > 0)
    if (width > 1 && height > 1 && style.visibility === "visible")
      samples.push({
        ...{
          role,
          fill,
          behind,
          chars: style.fontSize === "0px" ? 0 : texts.join("").trim().length,
          area: width * height,
        },
        ...{ isWide: width >= 0.9 * innerWidth, color: painted(fill, style.color) },
        border: side && painted(fill, style[`border${side}Color`]),
        ...{
          font: style.fontFamily,
          fontSize: style.fontSize,
          fontWeight: style.fontWeight,
          lineHeight: style.lineHeight,
        },
        ...{ radius: style.borderTopLeftRadius, padding: style.padding, gap: style.columnGap },
        ...{ maxWidth: style.maxWidth, shadow: style.boxShadow },
      })
    for (const child of [...(element.shadowRoot?.children ?? []), ...element.children]) visit(child, fill, role)
  }
  if (document.body) visit(document.body, canvas, "other")
  return { canvas, area: page.scrollWidth * Math.max(page.scrollHeight, innerHeight), samples }
}
