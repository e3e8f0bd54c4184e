import { regexOf } from "../../system/text.ts"

/** A letter or digit of a script that has spaces between its words. */
const LETTER = String.raw`[[\p{L}\p{M}\p{N}_]--[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{scx=Hang}\p{scx=Thai}]]`
/** Not inside a word, or a number such as 5.99. */
const EDGE = String.raw`(?!(?<=${LETTER})${LETTER}|(?<=\d)[.,]\d|(?<=\d[.,])\d)`

/** In any letter case, and in whole words: "1 item" is not in "11 items". */
export function hasWords(shown: string, text: string): boolean {
  const words = text.normalize().trim().split(/\s+/).map(regexOf)
  return new RegExp(EDGE + words.join("\\s+") + EDGE, "iv").test(shown.normalize())
}

/** Runs in the page. `innerText` would also have a faded toast, a folded panel and all the options of a list. */
export function visibleText(): string {
  const range = document.createRange()

  function isHidden(element: Element, style: CSSStyleDeclaration): boolean {
    if (style.display === "none" || style.opacity === "0" || style.contentVisibility === "hidden") return true
    if (element === document.body || /^(contents|inline)$/.test(style.display)) return false
    const { width, height, left, right, top, bottom } = element.getBoundingClientRect()
    const isOutside = right < 0 || bottom < 0 || left >= innerWidth || top >= innerHeight
    const isShut = (width <= 1 && style.overflowX !== "visible") || (height <= 1 && style.overflowY !== "visible")
    return isShut || (style.position === "fixed" && isOutside)
  }

  function childrenOf(element: Element): Node[] {
    if (element.matches("details:not([open])")) return [...element.querySelectorAll(":scope > summary")]
    const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : []
    return assigned.length > 0 ? assigned : [...(element.shadowRoot ?? element).childNodes]
  }

  function textOf(element: Element): string {
    const style = getComputedStyle(element)
    if (isHidden(element, style)) return ""
    const own = (text: string): string => (style.visibility === "visible" ? text : "")
    if (element instanceof HTMLSelectElement) return own(`\n${element.selectedOptions[0]?.label ?? ""}\n`)
    // What was typed into a field shows nothing about the app.
    if (element instanceof HTMLInputElement) return own(/submit|button/.test(element.type) ? ` ${element.value} ` : " ")
    const parts = childrenOf(element).map((child) => {
      if (!(child instanceof Text)) return child instanceof Element ? textOf(child) : ""
      range.selectNodeContents(child)
      return range.getClientRects().length > 0 ? own(child.data) : child.data.trim() ? "" : " "
    })
    const gap = /^(contents|inline)$/.test(style.display) && element.localName !== "br" ? "" : "\n"
    return gap + parts.join("") + gap
  }

  return document.body ? textOf(document.body) : ""
}
