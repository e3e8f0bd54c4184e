import * as fc from "fast-check"
import { DomUtils, parseDocument } from "htmlparser2"
import { marked } from "marked"
import { describe, expect, test } from "vitest"
import { markdownOf } from "./pages.ts"

const cases = (table) =>
  test.each(table)("%s", async (_name, html, expected) => expect(await markdownOf(html)).toBe(expected))

describe("code", () => {
  cases([
    [
      "keeps blank lines and indents",
      '<pre><code class="language-py">\n  a &lt; b\n\n\n\tc\n</code></pre>',
      "```py\n  a < b\n\n\n\tc\n```",
    ],
    ["outgrows a fence within", "<pre>```\nx\n```</pre>", "````\n```\nx\n```\n````"],
    [
      "takes the language from a wrapper",
      '<div class="highlight highlight-source-js"><pre>a</pre></div>',
      "```js\na\n```",
    ],
    ["has lines made by br", '<pre data-language="sh">a<br>b</pre>', "```sh\na\nb\n```"],
    ["has lines made by elements", "<pre><div>a</div><div></div><div>  b</div></pre>", "```\na\n\n  b\n```"],
    [
      "does not double line ends",
      '<pre><span class="line">a</span>\n<span class="line"></span>\n<span class="line">b</span></pre>',
      "```\na\n\nb\n```",
    ],
    [
      "keeps what is named like clutter",
      '<pre><span class="comment meta">// a</span>\nb<button>Copy</button></pre>',
      "```\n// a\nb\n```",
    ],
    [
      "drops line numbers",
      '<pre><span class="linenos">1</span>a\n<span class="linenos">2</span>b</pre>',
      "```\na\nb\n```",
    ],
    [
      "drops a column of line numbers",
      '<table><tr><td class="gutter"><pre>1\n2</pre><td><pre>a\nb</pre></table>',
      "```\na\nb\n```",
    ],
    [
      "reads a table of lines",
      '<table><tr><td class="line-number">1<td>if a:<tr><td class="line-number">2<td>  b</table>',
      "```\nif a:\n  b\n```",
    ],
    ["reads lines without a pre", "<div><code>a\n  b</code></div>", "```\na\n  b\n```"],
    [
      "stays in its list item",
      "<ol start=3><li>Run<pre>a\nb</pre><li>Done</ol>",
      "3. Run\n\n   ```\n   a\n   b\n   ```\n4. Done",
    ],
    ["stays whole in a table", "<table><tr><th>Use<tr><td><pre>a\nb</pre></table>", "Use\n\n```\na\nb\n```"],
    [
      "is inline in a sentence",
      "<p>Call <code>a`b</code> or <code><a href=/c>c_d</a></code>.",
      "Call ``a`b`` or [`c_d`](https://example.com/c).",
    ],
  ])
})

describe("tables", () => {
  cases([
    [
      "keep bars, lines and captions",
      "<table><caption>Sizes</caption><tr><th>A<th>B<tr><td><code>x|y</code><td><p>1|2<p>3</table>",
      "Sizes\n\n| A | B |\n| - | - |\n| `x\\|y` | 1\\|2<br>3 |",
    ],
    [
      "keep values under their headings",
      "<table><tr><th>A<th>B<th>C<tr><td rowspan=2>1<td colspan=2>2<tr><td>3<td class=author>4</table>",
      "| A | B | C |\n| - | - | - |\n| 1 | 2 | |\n| | 3 | 4 |",
    ],
    [
      "keep a hidden cell's column",
      "<table><tr><th>A<th>B<tr><td aria-hidden=true>x<td>2</table>",
      "| A | B |\n| - | - |\n| | 2 |",
    ],
    [
      "that lay out a page are unwrapped",
      "<table><tr><td><h2>Title</h2><p>One<td><p>Two</table>",
      "## Title\n\nOne\n\nTwo",
    ],
  ])
})

describe("links", () => {
  cases([
    [
      "become absolute",
      '<p>See <a href="../a (b).html?x=1&amp;y=2">this</a> and <a href="//cdn.example/x">that</a>, in turn.',
      "See [this](https://example.com/a%20%28b%29.html?x=1&y=2) and [that](https://cdn.example/x), in turn.",
    ],
    ["follow the page's base", '<base href="/v2/"><p><a href="a">A</a>', "[A](https://example.com/v2/a)"],
    [
      "to scripts and data become text",
      '<p><a href=" javascript:go()">A</a> <a href="file:///a">B</a><img alt="C" src="data:,x">',
      "A B",
    ],
    [
      "around blocks go to the heading",
      '<a href="/a"><h2>Card</h2><p>Text</p></a>',
      "## [Card](https://example.com/a)\n\nText",
    ],
    ["from a heading to itself go", '<h2><a href="#a">Use</a><a href="#a">¶</a></h2><p>Text', "## Use\n\nText"],
    [
      "to described images stay",
      '<p><img alt="A plot" src="p.png"><img src="q.png">',
      "![A plot](https://example.com/guide/p.png)",
    ],
  ])

  test("in a saved page lead to its site", async () => {
    const html = '<link rel="canonical" href="https://example.com/a/b"><p>See <a href="c">this</a>.'
    expect(await markdownOf(html, "file:///saved.html")).toBe("See [this](https://example.com/a/c).")
  })

  test("stay relative when the page has no address", async () => {
    expect(await markdownOf('<p>See <a href="a.html">this</a>.', "")).toBe("See [this](a.html).")
  })
})

describe("text", () => {
  cases([
    ["keeps spaces outside marks", "<p>a<b> b </b>c<i>d</i> <del>e</del>", "a **b** c*d* ~~e~~"],
    [
      "is escaped only where needed",
      "<p># snake_case, AT&amp;T, &lt;div&gt; and &amp;lt;",
      "\\# snake_case, AT&T, \\<div> and \\&lt;",
    ],
    ["keeps line breaks", "<p>a<br>b<br><br>c", "a  \nb\n\nc"],
    ["keeps a sum in a power", "<p>2<sup><i>n</i>-1</sup> on the 1<sup>st</sup>", "2^(n-1) on the 1st"],
    ["keeps a fraction", "<math><mfrac><mn>1</mn><msup><mi>x</mi><mn>2</mn></msup></mfrac></math>", "1/(x^2)"],
    ["keeps powers and formulas", '<p>10<sup>6</sup> <math alttext="x_1"><mi>x</mi><mn>1</mn></math>', "10^6 `$x_1$`"],
    ["nests lists", "<ul><li>a<ul><li>b</ul><li><input type=checkbox checked disabled> c</ul>", "- a\n  - b\n- [x] c"],
    ["needs no optional end tags", "<ul><li><p>a<li><p>b</ul><dl><dt>c<dd><p>d<dt>e</dl>", "- a\n- b\n\nc\n\nd\n\ne"],
    ["survives a stray CDATA mark", "<![CDATA[<div><p>Text</p></div>", "Text"],
  ])
})

describe("whatever the page", () => {
  const options = { seed: 3, numRuns: 300 }
  const signs = fc.string({ unit: fc.constantFrom(..."ab1 \n\\`*_[]()<>&|#~!-+=.:;"), maxLength: 12 })
  const asHtml = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;")
  const rendered = async (html) => parseDocument(marked(await markdownOf(html), { async: false }))
  const squeezed = (text) => text.replace(/\s/g, "")

  test("text reads the same once the Markdown is rendered", async () => {
    const place = fc.constantFrom(
      "<p>",
      "<h2>",
      "<ul><li>",
      "<blockquote>",
      "<table><tr><th>",
      "<p><a href=/a>",
      "<p><code>",
    )
    const property = fc.property(place, signs, signs, async (start, first, second) => {
      const page = await rendered(`${start}${asHtml(first)}x<br>${asHtml(second)}`)
      expect(squeezed(DomUtils.textContent(page))).toBe(squeezed(`${first}x${second}`))
    })
    await fc.assert(property, options)
  })

  test("a code block comes back exactly", async () => {
    const place = fc.constantFrom("", "<ul><li>a<ol><li>", "<blockquote>", "<b><a href=/a>")
    const property = fc.property(place, signs, async (start, text) => {
      const [block] = DomUtils.getElementsByTagName("pre", await rendered(`${start}<pre>x${asHtml(text)}x</pre>`))
      const lines = (code) => code.replace(/^ +$/gm, "")
      expect(lines(DomUtils.textContent(block))).toBe(lines(`x${text}x\n`))
    })
    await fc.assert(property, options)
  })

  test("a soup of tags keeps its words in order", async () => {
    const tag = fc.constantFrom(..."p div ul ol li b i a pre code h2 blockquote dl dd br span form".split(" "))
    const piece = fc.oneof(
      tag.map((name) => `<${name}>`),
      tag.map((name) => `</${name}>`),
    )
    const property = fc.property(fc.array(piece, { minLength: 1, maxLength: 30 }), async (pieces) => {
      const markdown = await markdownOf(`<main>${pieces.map((text, index) => `${text} w${index} `).join("")}`)
      expect(markdown.match(/w\d+/g)).toEqual(pieces.map((_, index) => `w${index}`))
    })
    await fc.assert(property, options)
  })
})
