export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #fbfbfa; --card: #fff; --text: #1f2328; --muted: #5c6570; --rule: #d9dde2; --wash: #f2f4f6;
  --good: #17733a; --bad: #c2252f; --warn: #8a5a00; --busy: #0a62c9; --audit: #8250df; --other: #c98a00;
  --mono: 12.5px/1.55 ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0f1216; --card: #161a20; --text: #e4e8ee; --muted: #98a2ae; --rule: #2d343d; --wash: #1d222a;
    --good: #56c878; --bad: #ff7b78; --warn: #e0b040; --busy: #62a8ff; --audit: #b490f8; --other: #d9a531;
  }
}
* { box-sizing: border-box }
body {
  max-width: 1280px; margin: 0 auto; padding: 28px clamp(12px, 3vw, 32px); background: var(--page); color: var(--text);
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere;
}
h1 { margin: 0 0 16px; font-size: 30px; line-height: 1.2 }
h2 { margin: 36px 0 12px; font-size: 19px }
h3 { margin: 0; font-size: 16px; flex: 1 1 12em }
h4 { margin: 16px 0 2px; font-size: 13px; color: var(--muted) }
h4:first-child { margin: 0 0 6px }
p, ul, ol { margin: 6px 0 }
ul, ol { padding-left: 22px }
td ul { margin: 0; padding-left: 16px }
code { font: var(--mono); font-size: .88em; unicode-bidi: isolate }
pre { margin: 0; padding: 8px 12px; font: var(--mono); white-space: pre-wrap; tab-size: 4 }
section > details > pre { margin-top: 8px; border-radius: 8px; background: var(--wash) }
section > details { margin-top: 12px }
small { display: block; color: var(--muted); font-size: 12.5px }
blockquote { margin: 0; padding: 2px 14px; border-left: 3px solid var(--rule) }
summary { cursor: pointer }
footer { margin-top: 40px; font-size: 13px }
nav {
  position: sticky; top: 0; z-index: 1; display: flex; gap: 22px; padding: 10px 0; overflow-x: auto;
  border-bottom: 1px solid var(--rule); background: var(--page); white-space: nowrap;
}
nav a { color: var(--busy); text-decoration: none }
[id] { scroll-margin-top: 56px }

.good, .green { --tone: var(--good) } .bad, .red { --tone: var(--bad) } .warn { --tone: var(--warn) }
.busy, .builder { --tone: var(--busy) } .muted, .setup { --tone: var(--muted) }
.auditor { --tone: var(--audit) } .other { --tone: var(--other) }
.good, .bad, .warn, .busy, .muted { color: var(--tone) }
.badge, .callout, .evidence > summary { background: color-mix(in srgb, var(--tone) 10%, transparent) }
.badge { padding: 2px 10px; border-radius: 99px; font-size: 13px; font-weight: 600; white-space: nowrap }
.callout { margin: 0 0 10px; padding: 10px 14px; border-radius: 8px; color: var(--text) }
.callout .badge { padding: 0 6px 0 0; background: none; font-size: inherit }
.lines-kept { white-space: pre-wrap }
.cut { color: var(--warn); font-size: 13px }
.end { margin-left: auto; font-size: 13px }
.figures { display: flex; flex-wrap: wrap; gap: 0 44px; margin: 14px 0 8px }
.figures b { display: block; font-size: 22px }
.scroll { overflow: auto }
.figure { max-height: 560px; padding: 14px; border: 1px solid var(--rule); border-radius: 10px; background: var(--card) }

table { width: 100%; margin-bottom: 14px; border-collapse: collapse; font-size: 14px; overflow-wrap: break-word }
th, td { padding: 6px 16px 6px 0; border-bottom: 1px solid var(--rule); text-align: left; vertical-align: top }
th { color: var(--muted); font-size: 13px }
td:first-child, td > .good, td > .bad { white-space: nowrap }
.number { text-align: right; font-variant-numeric: tabular-nums }
rect { fill: var(--tone) }
.share { width: 110px; height: 10px; border-radius: 2px; background: var(--wash) }

.graph { display: block; margin: auto }
.graph rect { fill: color-mix(in srgb, var(--tone) 8%, var(--card)); stroke: var(--tone) }
.graph text { fill: var(--tone); font-size: 12px }
.graph .name { fill: var(--text); font-size: 13px }
.graph > path { fill: none; stroke: var(--muted); stroke-width: 1.2 }
.graph .part { stroke-dasharray: 4 3 }
.graph marker { fill: var(--muted) }
.lanes { display: grid; grid-template-columns: max-content 1fr; gap: 4px 14px; align-items: center; min-width: 480px; font-size: 13px }
.lanes svg { width: 100%; height: 16px; border-radius: 2px; background: var(--wash) }
.ticks { display: flex; justify-content: space-between; color: var(--muted); font-size: 12px }
.legend { display: flex; flex-wrap: wrap; gap: 0 18px; font-size: 13px }
.legend i { display: inline-block; width: 10px; height: 10px; margin-right: 6px; border-radius: 2px; background: var(--tone) }

.task { padding: 0 16px; border: 1px solid var(--rule); border-radius: 10px; background: var(--card) }
.task[open] { padding-bottom: 12px }
.task:target { border-color: var(--busy) }
.task > summary, .file > summary { display: flex; flex-wrap: wrap; gap: 2px 10px; align-items: baseline; padding: 12px 0 }
.task > summary::before, .file > summary::before { content: "▸"; color: var(--muted) }
.task[open] > summary::before, .file[open] > summary::before { content: "▾" }
.task > p { margin: 0 0 12px }
.beside { display: grid; gap: 16px; grid-template-columns: minmax(0, 1fr) }
@media (min-width: 900px) { .beside { grid-template-columns: minmax(0, 3fr) minmax(0, 2fr) } }
.proof { font-size: 14px }
.file, .evidence { margin-bottom: 8px; overflow: hidden; border: 1px solid var(--rule); border-radius: 8px }
.file > summary { padding: 6px 12px; background: var(--wash); font-size: 14px }
.file > p, .evidence > p { margin: 6px 12px; font-size: 13px }
.lines { font: var(--mono); white-space: pre-wrap; tab-size: 4 }
.lines div { position: relative; padding: 0 8px 0 48px }
.lines div::before { content: attr(data-n); position: absolute; left: 0; width: 38px; color: var(--muted); text-align: right }
.add { background: color-mix(in srgb, var(--good) 13%, transparent) }
.del { background: color-mix(in srgb, var(--bad) 13%, transparent) }
.hunk { color: var(--muted) }
.evidence { border-left: 3px solid var(--tone) }
.evidence > summary { padding: 6px 12px }
.evidence b { color: var(--tone) }
.evidence pre { max-height: 220px; overflow: auto; font-size: 12px }
@media print { nav { display: none } .figure, .evidence pre { max-height: none } }
`
