import { mkdirSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import * as fc from "fast-check"
import { expect, test } from "vitest"
import { cyclesIn, importGraph } from "../../src/knowledge/graph/imports.ts"
import { openProject } from "../../src/knowledge/graph/project.ts"
import { asMermaid, asText } from "../../src/knowledge/graph/render.ts"
import { viewOf } from "../../src/knowledge/graph/views.ts"
import { scratchFolder } from "../support/project.ts"

function projectOf(files, folder = "") {
  const root = scratchFolder()
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true })
    writeFileSync(join(root, path), text)
  }
  return openProject(join(root, folder))
}
const lines = (edges) => edges.map(({ from, to }) => `${from} ${to}`).sort()
const usersOf = (project, focus) => viewOf(project, focus).sections[0].items

test("scripts: aliases, workspaces, re-exports and CommonJS are followed, and comments are not", async () => {
  const project = await projectOf({
    ".gitignore": "built/\n",
    "built/x.js": 'import "../src/slug.ts"',
    "tsconfig.json": '{ "references": [{ "path": "./tsconfig.app.json" }], "compilerOptions": { "paths": 1 } }',
    "tsconfig.app.json": '{ "extends": "absent/base", // ok\n"compilerOptions": { "paths": { "@/*": ["./src/*"] } } }',
    "package.json": '{ "imports": { "#old": "./src/old.cjs" } }',
    "packages/kit/package.json": '{ "name": "@own/kit", "exports": { ".": { "import": "./dist/main.js" } } }',
    "packages/kit/src/main.ts": "export const kit = 1",
    "src/slug.ts": "\ufeffexport default function slugify() {}\r\n",
    "src/index.ts": 'export { default as toSlug } from "./slug.js"',
    "src/look.css": "",
    "src/post.tsx": [
      'import { toSlug as make } from "@/index"\nimport "./look.css"\nimport { kit } from "@own/kit"',
      'import React from "react"\nimport "./gone"\nimport "#old"',
      "export const Post = () => <a href={make()} />",
      "export function shadowed(make) { return make() }",
      '/*\nimport "./never"\n\nThe comment goes on. */',
    ].join("\n"),
    "src/old.cjs": 'const all = require("./index")\nexports.old = () => all.toSlug()\nexports.other = () => slugify()',
    "src/late.ts": 'export async function late() {\n  const { toSlug } = await import("./index.ts")\n  toSlug()\n}',
  })
  const { edges, packages, unresolved } = importGraph(project)
  expect(lines(edges)).toEqual([
    "src/index.ts src/slug.ts",
    "src/late.ts src/index.ts",
    "src/old.cjs src/index.ts",
    ...["packages/kit/src/main.ts", "src/index.ts", "src/look.css", "src/old.cjs"].map((to) => `src/post.tsx ${to}`),
  ])
  expect([lines(packages), lines(unresolved)]).toEqual([["src/post.tsx react"], ["src/post.tsx ./gone"]])
  expect(usersOf(project, "slugify").filter((user) => user.includes("#"))).toEqual([
    "src/late.ts#late, line 3",
    "src/old.cjs#old, line 2",
    "src/post.tsx#Post, line 7",
  ])
  expect(() => viewOf(project, "post")).toThrow("Files like it: src/post.tsx")
})

test("Python, Go and Rust", async () => {
  const project = await projectOf({
    "src/app/__init__.py": "from .text import *",
    "src/app/json.py": "",
    "src/app/text.py": "import json\ndef slug(s): ...",
    "src/app/post.py":
      "from . import text\nclass Post:\n  def url(self):\n    return text.slug(1)\ndef no(slug): slug()",
    "tests/test_it.py": "import app\ndef test(): app.slug(1)",
    "go.mod": "module example.test/m",
    "main.go": 'package main\nimport (\n"fmt"\nt "example.test/m/text"\n)\n\nfunc main() { fmt.Println(t.Title()) }\n',
    "text/a.go": "package text\nfunc Title() {}\n",
    "text/b.go": "package text\nfunc twice() { Title() }\nfunc no(Title int) int { return Title }\n",
    "rs/Cargo.toml": '[package]\nname = "my-lib"',
    "rs/src/lib.rs": "mod a;\npub use a::b::{trim as cut};",
    "rs/src/a/mod.rs": "pub mod b;\nfn one() { crate::a::b::trim() }",
    "rs/src/a/b.rs": "use std::fs;\npub fn trim() {}\nmod tests { use super::*; fn two() { trim() } }",
    "rs/tests/it.rs": "fn three() { my_lib::cut() }",
  })
  expect(lines(importGraph(project).edges)).toEqual([
    "main.go text/",
    "rs/src/a/mod.rs rs/src/a/b.rs",
    "rs/src/lib.rs rs/src/a/b.rs",
    "rs/src/lib.rs rs/src/a/mod.rs",
    "rs/tests/it.rs rs/src/lib.rs",
    "src/app/__init__.py src/app/text.py",
    "src/app/post.py src/app/text.py",
    "tests/test_it.py src/app/__init__.py",
  ])
  expect(["slug", "text/a.go#Title", "trim"].map((focus) => usersOf(project, focus))).toEqual([
    ["src/app/post.py#Post.url, line 4", "tests/test_it.py#test, line 2"],
    ["main.go#main, line 7", "text/b.go#twice, line 2"],
    ["rs/src/a/b.rs#two, line 3", "rs/src/a/mod.rs#one, line 2", "rs/tests/it.rs#three, line 1"],
  ])
})

test("newer syntax, macros, folder imports and aliased assets", async () => {
  const files = {
    "tsconfig.json": '{ "compilerOptions": { "paths": { "@/*": ["./js/*"] } } }',
    "js/a.ts": "",
    "js/a/index.ts": "export const { b: [made] } = make()",
    "js/a/c.ts":
      'import { made } from "."\nimport "@/look.css"\nexport { d } from "../a.ts" with { type: "x" }\nmade()',
    "js/look.css": "",
    "a.py": "type Pair[T] = tuple[T, T]",
    "b.py": "lazy from a import Pair\ndef f(x: Pair): ...",
    "go/a.go": "package a\nfunc (l *L[T]) Map[U any](f func(T) U) { help(new(1 + 2)) }\nfunc help(*int) {}\n",
    "Cargo.toml": '[package]\nauthors = ["A"]\nname = "my-lib"',
    "src/lib.rs": "mod r#type;\npub fn trim() {}",
    "src/type.rs": "",
    "tests/it.rs": "fn it() { assert_eq!(vec![my_lib::trim()], x); }",
    ".git/HEAD": "",
    "../.gitignore": "*",
  }
  const inFolder = Object.entries(files).map(([path, text]) => [`own/${path}`, text])
  const project = await projectOf(Object.fromEntries(inFolder), "own")
  expect(lines(importGraph(project).edges)).toEqual([
    "b.py a.py",
    ...["js/a.ts", "js/a/index.ts", "js/look.css"].map((to) => `js/a/c.ts ${to}`),
    "src/lib.rs src/type.rs",
    "tests/it.rs src/lib.rs",
  ])
  expect(["made", "Pair", "help", "trim"].flatMap((focus) => usersOf(project, focus))).toEqual([
    "js/a/c.ts, line 4",
    "b.py#f, line 2",
    "go/a.go#L.Map, line 2",
    "tests/it.rs#it, line 1",
  ])
})

test("two files share a cycle exactly when each leads to the other", async () => {
  const name = fc.constantFrom(..."abcdef")
  const property = fc.property(fc.array(fc.record({ from: name, to: name })), (edges) => {
    const leads = (a, b, seen = new Set()) =>
      edges.some(({ from, to }) => from === a && (to === b || (!seen.has(to) && leads(to, b, seen.add(to)))))
    const cycles = cyclesIn(edges)
    for (const other of "bcdef")
      expect(cycles.some((each) => each.includes("a") && each.includes(other))).toBe(
        leads("a", other) && leads(other, "a"),
      )
  })
  await fc.assert(property, { seed: 1 })
})

test("text keeps to its budget, and no name can leave its Mermaid label", async () => {
  const name = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.constantFrom('a"] --> b["', "<img src=x>", "%%{init}%%", "`**a**`"),
  )
  const section = fc.record({ heading: fc.string(), items: fc.array(name, { size: "medium" }) })
  const view = fc.record({
    title: name,
    sections: fc.array(section, { maxLength: 7 }),
    arrows: fc.array(fc.record({ from: name, to: name })),
  })
  const property = fc.property(view, (each) => {
    expect(asText(each, 300).length).toBeLessThanOrEqual(900)
    for (const line of asMermaid(each).split("\n").slice(1))
      expect(line).toMatch(/^ {2}(n\d+ --> n\d+|\w+\["([\p{L}\p{N}./ -]|#\d+;)*"\])$/u)
  })
  await fc.assert(property, { seed: 1, numRuns: 50 })
})
