import { execFileSync } from "node:child_process"
import { cpSync, mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { beforeAll, expect, test } from "vitest"
import { finish, scriptedModel, serveModel, together, write } from "../support/model.ts"
import { BLOG, FIXED_SLUG, makeProject, ONE_TASK } from "../support/project.ts"

const LINES = Array.from({ length: 12 }, (_, line) => `line ${line}\n`).join("")

/** One run is made, and each test gets a copy of its repository. */
let first
beforeAll(async () => {
  const root = mkdtempSync(join(tmpdir(), "luff-test-"))
  const project = makeProject({ ...BLOG, "notes.txt": LINES, ".gitignore": "*.log\n" }, { root })
  const changes = [
    write("src/slug.js", FIXED_SLUG),
    write("notes.txt", `${LINES}by luff\n`),
    write("docs/new.md", "new\n"),
  ]
  const model = await serveModel({ builder: together(...changes, finish()) })
  const { json } = await project.luff(ONE_TASK, model.flags).finally(model.close)
  expect(json.state).toBe("verified")
  first = { ...project, run: json }
  return () => rmSync(root, { recursive: true })
})

function verifiedProject() {
  const project = makeProject({}, { commit: false })
  cpSync(first.dir, project.dir, { recursive: true })
  project.git("update-index", "--refresh")
  return { ...project, base: first.base, run: first.run }
}

async function expectRefusal(project, message, ...flags) {
  const before = project.checkout()
  expect(await project.luff("apply", flags)).toMatchObject({ code: 1, stderr: expect.stringMatching(message) })
  expect(project.checkout()).toEqual(before)
  expect(project.worktrees()).toBe(0)
  expect(project.git("rev-parse", project.run.branch)).toBe(project.run.head)
}

test("apply keeps staged, unstaged, untracked and stashed work, also in a file that the run changed", async () => {
  const project = verifiedProject()
  project.put("src/post.js", "// stashed\n")
  project.git("stash", "-q")
  project.put("notes.txt", `staged\n${LINES}`)
  project.git("add", "notes.txt")
  project.put("notes.txt", `unstaged\nstaged\n${LINES}`)
  project.put("mine.txt", "untracked\n")
  project.put("intended.txt", "to be added\n")
  project.git("add", "-N", "intended.txt")
  const { status, stash } = project.checkout()
  const { code, json } = await project.luff("apply", "--json")

  expect([code, json.state]).toEqual([0, "applied"])
  expect(project.checkout()).toMatchObject({ head: project.run.head, status, stash })
  expect(project.read("notes.txt")).toBe(`unstaged\nstaged\n${LINES}by luff\n`)
  expect(project.git("show", ":notes.txt")).toBe(`staged\n${LINES}by luff`)
  expect(project.read("src/slug.js")).toBe(FIXED_SLUG)
  expect(project.git("rev-parse", json.undo)).toBe(project.base)
  expect([project.git("branch", "--list", "luff/*"), project.worktrees()]).toEqual(["", 0])
  expect((await project.luff("diff")).stdout).toContain("+by luff")
  expect((await project.luff("apply")).stderr).toContain("applied already")
})

test("whatever stands in the way, apply changes nothing and says what to do", async () => {
  const project = verifiedProject()
  project.put("notes.txt", `${LINES}by me\n`)
  await expectRefusal(project, /uncommitted edits to notes.txt.*Commit or stash/)

  project.commitAll()
  await expectRefusal(project, /conflicts with the run in notes.txt.*git merge --squash luff\//)

  project.git("reset", "-q", "--hard", project.base)
  project.put(".git/info/exclude", "docs\n")
  project.put("docs/new.md", "ignored, and mine\n")
  await expectRefusal(project, /untracked files docs\/new.md.*Move them aside/)
  expect(project.read("docs/new.md")).toBe("ignored, and mine\n")

  project.git("clean", "-fdxq")
  project.put(
    "test/more.test.js",
    'import { slugify } from "../src/slug.js"\nif (slugify("A") !== "A") throw new Error("changed case")\n',
  )
  project.commitAll()
  await expectRefusal(project, /not proved.*changed case/s)

  project.git("switch", "-qc", "other", project.base)
  await expectRefusal(project, /git switch main/)

  project.git("update-index", "--assume-unchanged", "notes.txt")
  project.put("notes.txt", "overlooked\n")
  await expectRefusal(project, /notes.txt.*--no-assume-unchanged/s, "--yes")
  expect(project.read("notes.txt")).toBe("overlooked\n")

  project.put(".git/index.lock", "")
  await expectRefusal(project, /index.lock/, "--yes")
})

test("a branch that has moved gets the work rebased and checked again", async () => {
  const project = verifiedProject()
  project.put("README.md", "mine\n")
  const moved = project.commitAll("Mine")
  const { json } = await project.luff("apply", "--json")

  expect(json).toMatchObject({ rebased: true, commits: 1, commit: project.git("rev-parse", "HEAD") })
  expect(project.git("log", "--format=%s")).toBe("Make slugs lower case\nMine\nStart")
  expect((await project.luff("evidence", "--json")).json.evidence.at(-1)).toMatchObject({
    commit: json.commit,
    exit: 0,
  })
  project.git("reset", "--keep", json.undo)
  expect(project.checkout()).toMatchObject({ head: moved, status: "" })
})

test("apply honours commit hooks and signing", async () => {
  const project = verifiedProject()
  const key = join(project.home, "key")
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", key])
  const config = {
    "gpg.format": "ssh",
    "user.signingKey": key,
    "commit.gpgSign": "true",
    "core.hooksPath": "hooks.log",
  }
  for (const entry of Object.entries(config)) project.git("config", ...entry)
  project.put(
    "hooks.log/pre-commit",
    '#!/bin/sh\necho "not on $(git branch --show-current)"; git stash -q; exit 1\n',
    0o755,
  )
  await expectRefusal(project, /hooks or signing refused.*not on main/s)

  project.put("hooks.log/pre-commit", "#!/bin/sh\n", 0o755)
  project.put("hooks.log/commit-msg", '#!/bin/sh\necho "Seen-by: hook" >> "$1"\n', 0o755)
  expect((await project.luff("apply")).code).toBe(0)
  expect(project.git("cat-file", "commit", "HEAD")).toMatch(/gpgsig -----BEGIN SSH SIGNATURE.*Seen-by: hook/s)
})

test("in a sparse checkout, a new file outside the cone does not look deleted", async () => {
  const project = verifiedProject()
  project.git("sparse-checkout", "set", "src")
  expect((await project.luff("apply")).code).toBe(0)
  expect([project.checkout().status, project.read("src/slug.js")]).toEqual(["", FIXED_SLUG])
})

test("a run's branch that was changed after its proof is not applied", async () => {
  const project = verifiedProject()
  project.git("branch", "-f", project.run.branch, project.base)
  expect(await project.luff("apply")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("changed since it was proved"),
  })
})

test("abandon cleans up and leaves the work on a ref", async () => {
  const project = verifiedProject()
  const { json } = await project.luff("abandon", "--json")

  expect(project.git("rev-parse", json.refs[0])).toBe(project.run.head)
  expect(project.git("branch", "--list", "luff/*")).toBe("")
  expect(project.checkout()).toMatchObject({ head: project.base, status: "" })
  expect((await project.luff("status", "--json")).json.state).toBe("abandoned")
})

test("a detached HEAD with no Git identity runs and applies", async () => {
  const project = makeProject(BLOG, { identity: false })
  project.git("switch", "-q", "--detach")
  const model = await scriptedModel({ builder: together(write("src/slug.js", FIXED_SLUG), finish()) })
  await project.start([ONE_TASK.with(3, "grep toLowerCase slug.js"), model.flags], { cwd: join(project.dir, "src") })
    .done
  project.commitAll("Moved")

  expect((await project.luff("apply")).code).toBe(0)
  expect(project.git("log", "-1", "--format=%an %s")).toBe("luff Make slugs lower case")
  expect(project.git("rev-parse", "main")).toBe(project.base)
})
