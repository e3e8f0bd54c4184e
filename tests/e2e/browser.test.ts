import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { afterAll, beforeAll, expect, test, vi } from "vitest"
import { reachApp } from "../../src/knowledge/ui/app.ts"
import { findProgram } from "../../src/system/programs.ts"
import { sharedCrew } from "../support/crew.ts"
import { call, listen, steps } from "../support/model.ts"
import { processesWith } from "../support/project.ts"

const [SITE, OTHER, APP] = [47_320, 47_321, 47_322].map((port) => `127.0.0.1:${port}`)
const withBrowser = test.runIf(process.env.CI || findProgram("chromium"))

const STYLES = `
  :root { --ground: #fafafa; --ink: rgb(0 0 0 / 0.8); --brand: oklch(0.5 0.2 260) }
  @media (prefers-color-scheme: dark) { :root { --ground: #101418; --ink: #e0e0e0 } }
  body { background: var(--ground); color: var(--ink); font: 17px/26px Georgia, serif }
  a { color: #ff9900 }
  button { background: var(--brand); color: white; border: 0; border-radius: 6px; padding: 8px 16px }`
/** Every way that a page has to reach a second server. */
const REACHING = `<link rel=stylesheet href="/moved"><img src="http://${OTHER}/img"><iframe src="http://${OTHER}/frame"></iframe>
  <script>fetch("http://${OTHER}/fetch").catch(() => {}); new WebSocket("ws://${OTHER}/socket")</script>`
const SHOP = `<link rel=stylesheet href="/site.css"><h1>Shop</h1><p>Plain words, and <a href="/">a link</a>.</p>
  <form><input name=email><input name=name><input name=city><button>Buy</button></form>${REACHING}`
const UNSEEN = `<p hidden>Saved</p><p style="opacity: 0">Saved</p><p style="height: 0; overflow: hidden">Saved</p>
  <p style="position: fixed; left: 100%">Saved</p><details>Saved</details><select><option>All<option>Saved</select>
  <iframe hidden srcdoc="Saved"></iframe>`
const NIGHT = `<link rel=stylesheet href="../night.css"><link rel=stylesheet href="gone.css"><p>Words</p>
  <script>const request = new XMLHttpRequest(); request.open("GET", "keys.json", false); request.send()
  if (request.status === 200) document.body.style.color = "red"</script>`
const TODOS = `<h1>Todos</h1><form><label>New todo <input></label><button>Add</button></form><ul></ul>${UNSEEN}
  <button onclick="fetch('http://${SITE}/drop').catch(() => {}); missing()">Export</button>
  <script>document.forms[0].onsubmit = (event) => {
    event.preventDefault()
    const item = document.querySelector("ul").appendChild(document.createElement("li"))
    item.append(document.querySelector("input").value)
    item.insertAdjacentHTML("beforeend", " <button onclick=this.parentNode.remove()>Delete</button>")
    console.error("no database")
  }</script>`
const SERVER = `require("http").createServer((_, response) => response.writeHead(200, { "content-type": "text/html" })
  .end(${JSON.stringify(TODOS + REACHING)})).listen(${APP.split(":")[1]}, "127.0.0.1")`

const FILES = {
  ...{ "server.cjs": SERVER, "site/index.html": TODOS, "site/.env": "hush", "site/old/night.html": NIGHT },
  ...{
    "site/old/keys.json": "{}",
    "site/night.css": "body { background: linear-gradient(#101830, #000); color: #eee }",
  },
}
const crew = sharedCrew(FILES, (project) => {
  project.settings({ designDir: "~/designs", privateHosts: [SITE] })
  project.put(join(project.home, "designs/calm/DESIGN.md"), "# Calm\n")
})
const [reached, servers] = [[], []]
beforeAll(async () => {
  const site = ({ url }, response) => {
    if (url === "/drop") return response.destroy()
    if (url === "/moved") return response.writeHead(302, { location: `http://${OTHER}/redirect` }).end()
    response.writeHead(200, { "content-type": url === "/" ? "text/html" : "text/css" }).end(url === "/" ? SHOP : STYLES)
  }
  const other = ({ url }, response) => reached.push(url) && response.end()
  servers.push(await listen(site, SITE.split(":")[1]), await listen(other, OTHER.split(":")[1]))
})
afterAll(() => {
  for (const { close } of servers) close()
})

const leftOver = () =>
  processesWith(crew.project.home).filter(({ command }) => /chrom|luff-browser|server\.cjs|ui-session/.test(command))
const nothingIsLeft = () => vi.waitFor(() => expect(leftOver()).toEqual([]), { timeout: 10_000, interval: 300 })

withBrowser("/design measures both schemes with no model, and a page reaches no private address", async () => {
  const { text, exit, requests } = await crew.run(`/design http://${SITE}/`)
  expect([text, exit, requests, reached]).toEqual([
    expect.stringContaining(`Nothing was loaded from ${OTHER}`),
    0,
    [],
    [],
  ])
  const design = crew.project.read("DESIGN.md")
  for (const row of [
    "| background | #fafafa | #101418 |",
    "| text | #323232 | #e0e0e0 |",
    "| body | 17px | 400 | 26px | Georgia, serif |",
    "| Button | 8px 16px | 6px |",
  ])
    expect(design).toContain(row)
  expect(text).toMatch(/light theme, link on background has a contrast of 2.05/)
  const log = readFileSync(join(crew.project.dir, ".git/luff/web/log.jsonl"), "utf8")
  expect(
    log
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).url),
  ).toEqual([`http://${SITE}/`])
  expect((await crew.run(`/design http://${OTHER}/`)).text).toContain("privateHosts")
})

withBrowser("a file's page gets only its assets, what it lacks is said, and DESIGN.md stays", async () => {
  const { project } = crew
  project.put("DESIGN.md", "Mine")
  const { text } = await crew.run("/design site/old/night.html")
  expect(text).toMatch(/Wrote DESIGN.2.md.*The light theme is derived.*Nothing was loaded from \/gone.css,/s)
  expect([project.read("DESIGN.md"), project.read("DESIGN.2.md")]).toEqual([
    "Mine",
    expect.stringMatching(/\| Light \(derived\) \|.*\| #101830 \|\n\| text \| #\w+ \| #eeeeee \|/s),
  ])
})

test("the webdev agent opens no page that the user did not give, and replaces only on their --force", async () => {
  crew.project.put("DESIGN.md", "Mine")
  const design = (source) => call("design", { source })
  const { text, requests, results, asked } = await crew.run(
    "make it look calm",
    {
      luff: steps(call("delegate", { to: "webdev", task: `Copy http://${SITE}/ please` }), "Done."),
      webdev: steps(design(`http://${SITE}/`), design("calm --force"), call("list_designs"), design("calm")),
    },
    { attended: true },
  )
  const last = requests.findLast(({ role }) => role === "webdev")
  expect([last.tools, asked.length]).toEqual([["design", "list_designs", "obs_recall"], 1])
  expect([last.results[0], last.results[2]]).toEqual([expect.stringContaining("has not allowed that page"), "calm"])
  expect([text, results[0], crew.project.read("DESIGN.md")]).toEqual([
    "Done.",
    expect.stringMatching(/Wrote DESIGN.\d.md/),
    "Mine",
  ])
  await crew.run("/design something calm --force", { webdev: design("Calm") })
  expect(crew.project.read("DESIGN.md")).toBe("# Calm\n")
})

const ui = (name, args) => call(`ui_${name}`, args)

withBrowser(
  "/test-ui starts the app, keeps the browser to it, keeps pictures, and ends all that it started",
  async () => {
    const { text, exit, data, requests, results } = await crew.run(
      `/test-ui ${APP} --start "node server.cjs" adding and deleting`,
      {
        tester: steps(
          ui("type", { target: "New todo", text: "milk", enter: true }),
          ui("type", { target: 'textbox "New todo"', text: "eggs" }),
          ui("click", { target: "add" }),
          ui("click", { target: "Delete" }),
          ui("click", { target: "Delete #1" }),
          ui("open", { path: "/" }),
          ui("type", { target: "todo", text: "tea", enter: true }),
          ui("expect", { text: "TEA" }),
          ui("expect", { text: "Saved", absent: true }),
          "It all failed.",
        ),
      },
    )
    expect(requests[0].prompt).toMatch(/adding and deleting.*textbox "New todo"\nbutton "Add"/s)
    expect(results[0]).toContain("Error: no database")
    expect(results[3]).toContain("2 elements have that name")
    expect(results[4]).toMatch(/^OK.*\nGone: milk\nGone: button "Delete"\n[^\n]*$/)
    expect([text, exit, data.record.blocked, reached]).toEqual([
      expect.stringContaining("passed: 2 of 2"),
      0,
      [OTHER],
      [],
    ])
    const kept = readdirSync(data.record.folder)
    expect(kept).toEqual(["01-open.png", "05-click.png", "09-expect.png", "10-expect.png", "11-end.png", "record.json"])
    expect(readFileSync(join(data.record.folder, kept[0])).subarray(1, 4).toString()).toBe("PNG")
    await nothingIsLeft()
  },
)

withBrowser("a test fails on its record, whatever the model says", async () => {
  const { text, exit, results } = await crew.run(`/test-ui site --allow ${SITE}`, {
    tester: steps(
      ui("expect", { text: "Saved" }),
      ui("click", { target: "Export" }),
      ui("open", { path: `http://${OTHER}/` }),
      ui("open", { path: `file://${crew.project.dir}/server.cjs` }),
      ui("open", { path: "/.env" }),
      "All tests pass.",
    ),
  })
  expect([exit, reached]).toEqual([1, []])
  expect(text).toMatch(/^UI test failed.*FAILED {2}expect "Saved".*uncaught missing is not defined/s)
  expect(text).toContain("/drop got no answer")
  expect(crew.project.read(".git/luff/web/log.jsonl")).toContain(`"by":"test-ui","url":"http://${SITE}"`)
  expect(results.slice(2).map((each) => /own pages|answered 404/.exec(each)?.[0])).toEqual([
    "own pages",
    "own pages",
    "answered 404",
  ])
})

test("an app that is not running is refused with the option that starts it", async () => {
  await expect(reachApp({ source: `http://${APP}/` }, ".", AbortSignal.abort())).rejects.toThrow("--start")
})
