import { execFileSync } from "node:child_process"
import { join } from "node:path"
import { expect, test } from "vitest"
import { filesAt } from "../../src/git/history.ts"
import { replayInMemory } from "../../src/git/replay.ts"
import { openRepository, withIdentity } from "../../src/git/repository.ts"
import { Worktree } from "../../src/git/worktree.ts"
import { makeProject } from "../support/project.ts"

const FILES = { "a.txt": "one\n", "src/b.txt": "two\n", "src/c.txt": "three\n", ".gitignore": "*.log\n" }
const sh = (cwd, script) => execFileSync("sh", ["-ec", script], { cwd, encoding: "utf8" })
const contents = ({ path }) =>
  sh(path, "find . ! -path ./.git -printf '%p %y %m\\n' | sort; find . -type f ! -path ./.git | sort | xargs cat")

async function open(files = FILES) {
  const project = makeProject(files)
  const repository = await withIdentity(await openRepository(project.dir))
  const create = (name, commit = project.base) => Worktree.create(repository, join(project.root, name), commit)
  return { ...project, repository, create }
}

test("a used worktree becomes just what a new one is, whatever was left in it and whatever the user's settings", async () => {
  const project = await open()
  const library = makeProject({ "lib.txt": "lib\n" })
  project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.dir, "lib")
  project.git("update-index", "--add", "--cacheinfo", `160000,${library.base},absent`)
  sh(project.dir, "mkdir absent")
  project.put("src/c.txt", "changed\n")
  const next = project.commitAll()
  for (const setting of ["core.trustctime false", "core.ignoreStat true"]) project.git("config", ...setting.split(" "))
  const [used, wanted] = [await project.create("used", next), contents(await project.create("new", next))]
  expect(wanted).toContain("lib/lib.txt")

  for (const leftover of [
    "echo x > ignored.log; mkdir -p empty nested; git init -q nested; rm a.txt",
    "cp -p a.txt ../time; echo eno > a.txt; touch -r ../time a.txt",
    "mkdir src/.git; echo x > src/.git/helper.js",
    "mkfifo src/pipe",
    "chmod 444 a.txt",
    "chmod 555 src",
    "echo '* text eol=crlf' > src/.gitattributes; echo x > src/b.txt",
    "echo x > lib/lib.txt; echo x > lib/more; echo x > absent/more",
    "mv src ../moved; ln -s ../moved src",
    "rm .git",
  ]) {
    sh(used.path, leftover)
    await used.reset(next)
    expect(contents(used), leftover).toBe(wanted)
  }
  await used.reset(project.base)
  expect(contents(used)).toBe(contents(await project.create("old")))
})

test("another commit costs only the files that differ, unless it changes how files are written", async () => {
  const project = await open()
  const tree = await project.create("tree")
  sh(tree.path, "mkdir 'a [b]'; echo x > 'a [b]/kept'")
  project.put("a.txt", "changed\n")
  const written = () => sh(tree.path, "stat -c %z src/b.txt")
  const before = written()
  await tree.reset(project.commitAll(), ["a [b]"])
  expect(sh(tree.path, "cat a.txt 'a [b]/kept'")).toBe("changed\nx\n")
  expect(written()).toBe(before)
  project.put(".gitattributes", "*.txt text eol=crlf\n")
  await tree.reset(project.commitAll())
  expect(sh(tree.path, "cat src/b.txt")).toBe("two\r\n")
})

test.each([
  "echo x > a.txt; rm src/b.txt; chmod +x src/c.txt; echo x > new; echo x > ignored.log",
  "rm a.txt; mkdir a.txt; echo x > a.txt/inner; rm -r src; echo x > src",
  "mv src lib; echo x > lib/b.txt; ln -s lib src",
])("a snapshot is what git add makes of: %s", async (script) => {
  const project = await open()
  const tree = await project.create("tree")
  await tree.markReady(undefined, [])
  for (const folder of [tree.path, project.dir]) sh(folder, script)
  expect(await tree.snapshot(() => {})).toBe(project.git("rev-parse", `${project.commitAll()}^{tree}`))
})

test("a change is replayed with no checkout, onto a commit that need not descend from its parent", async () => {
  const project = await open()
  const commit = (path, text) => project.put(path, text) && project.commitAll()
  commit("src/b.txt", "not part of the change\n")
  const change = commit("a.txt", "mine\n")
  project.git("checkout", "-q", project.base)
  const onto = commit("src/c.txt", "theirs\n")
  const files = await replayInMemory(project.repository.git, change, onto)
  expect(project.git("show", `${files}:a.txt`, `${files}:src/b.txt`, `${files}:src/c.txt`)).toBe("mine\ntwo\ntheirs")
  const rival = commit("a.txt", "other\n")
  await expect(replayInMemory(project.repository.git, change, rival)).rejects.toMatchObject({ paths: ["a.txt"] })
})

test("a listing that is made from an earlier one is the same as a new one", async () => {
  const many = Object.fromEntries(Array.from({ length: 500 }, (_, index) => [`data/${index}`, "x"]))
  const project = await open({ ...FILES, ...many })
  await filesAt(project.repository.git, project.base)
  sh(project.dir, "rm -r src a.txt; ln -s data a.txt; echo longer > data/7; echo x > data.txt; echo x > src")
  const commit = project.commitAll()
  const sizes = async ({ git }) => {
    const { paths, sizeOf } = await filesAt(git, commit)
    return paths.map((path) => [path, sizeOf(path)])
  }
  expect(await sizes(project.repository)).toEqual(await sizes(await openRepository(project.dir)))
})
