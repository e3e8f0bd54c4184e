import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs"
import { dirname, join } from "node:path"
import { expect, test } from "vitest"
import { ripgrepFolder } from "../../../src/hosts/opencode/binaries.ts"
import { shellQuote as quote } from "../../../src/system/text.ts"
import { makeSite, output } from "./harness.ts"

/** Those of the files in which a command finds the word "planted". */
async function found(run, files) {
  const { stdout, stderr } = await run(`grep -ls planted ${files.map(quote).join(" ")}`)
  expect(stderr).toBe("")
  return stdout.split("\n").filter(Boolean)
}

test("credentials, luff's state, other worktrees and the checkout are hidden, even inside a shown folder", async () => {
  const site = makeSite()
  const secrets = [
    ...[".ssh/id_test", ".aws/credentials", ".cargo/credentials.toml", ".npmrc"].map((name) => join(site.home, name)),
    ...[".config/luff/config.jsonc", ".local/state/luff/logs/1.log"].map((name) => join(site.home, name)),
    ...[join(site.other, "work.txt"), ".env", ".git/luff/runs/1/hidden.sh"],
  ].map((path) => site.put(path, "planted"))
  const notes = site.put(join(site.home, "notes.txt"), "planted")
  const env = { CARGO_HOME: join(site.home, ".cargo") }
  const plain = await site.open({ env })
  expect(await found(plain.outside, [...secrets, notes])).toEqual([...secrets, notes])
  expect(await found(plain.work, [...secrets, notes])).toEqual([])
  const wide = await site.open({ env, readable: [site.root] })
  expect(await found(wide.work, [...secrets, notes])).toEqual([notes])
})

test("PATH shows programs and their libraries, but not the home, the checkout or a login beside them", async () => {
  const site = makeSite()
  const program = (path, text) => site.put(path, `#!/bin/sh\n${text}\n`, 0o755)
  const inHome = (name) => join(site.home, name)
  site.put(inHome(".tool/lib/greeting"), "hello")
  program(inHome(".tool/bin/greet"), 'cat "$(dirname "$0")/../lib/greeting"')
  mkdirSync(inHome(".local/bin"))
  symlinkSync(program(inHome("apps/linked/bin/linked"), "echo linked"), inHome(".local/bin/linked"))
  program("bin/from-checkout", "echo checkout")
  symlinkSync(join(site.dir, "bin"), inHome("alias"))
  const secrets = [".tool/login.json", "notes.txt", ".local/share/app/data"].map((name) =>
    site.put(inHome(name), "planted"),
  )
  const folders = [inHome(".tool/bin"), inHome(".local/bin"), site.home, join(site.dir, "bin"), inHome("alias")]
  const { work, outside } = await site.open({ env: { PATH: [...folders, site.env.PATH].join(":") } })
  expect(await output(work("greet; linked"))).toBe("hellolinked")
  expect(await found(work, secrets)).toEqual([])
  expect(await output(outside("from-checkout"))).toBe("checkout")
  expect((await work("from-checkout")).code).toBe(127)
})

test("a readable folder works on a command's own PATH, also from inside the checkout", async () => {
  const site = makeSite()
  const tools = dirname(site.put("node_modules/tool/bin/tool", "#!/bin/sh\necho tool\n", 0o755))
  const { work } = await site.open({ readable: [ripgrepFolder(), tools] })
  const env = { PATH: [ripgrepFolder(), tools, "/usr/bin:/bin"].join(":") }
  expect(await output(work("command -v rg; rg -l one .; tool", { env }))).toBe(`${ripgrepFolder()}/rg\n./a.txt\ntool`)
  expect((await work(`cat ${quote(join(site.dir, "a.txt"))}`)).code).toBe(1)
})

test("only the worktree and its scratch space can be written", async () => {
  const site = makeSite()
  const shown = dirname(site.put(join(site.root, "shown/file"), ""))
  const { sandbox, work, setup } = await site.open({ readable: [shown] })
  const allowed = [join(site.tree, "new"), join(sandbox.scratch(site.tree), "report")]
  const refused = [
    ...[shown, site.home, site.dir, site.other, sandbox.scratch(site.other), join(site.dir, ".git/refs")],
    dirname(sandbox.launcher(site.tree, "work")),
  ].map((folder) => join(folder, "new"))
  for (const run of [work, setup]) {
    const script = `for f in ${[...allowed, ...refused, ".git"].map(quote).join(" ")}; do echo x >> "$f" && echo "$f"; done`
    expect((await run(script)).stdout.trim().split("\n")).toEqual(allowed)
    expect((await run("rm .git || mv .git moved")).code).toBe(1)
  }
  expect([...allowed, ...refused].filter(existsSync)).toEqual(allowed)
})

test("Git reads history, without the logins in its configuration", async () => {
  const site = makeSite()
  site.git("remote", "add", "origin", "https://me:planted@example.invalid/repo.git")
  site.git("config", "http.extraheader", "Authorization: planted")
  site.git("config", "extensions.worktreeConfig", "true")
  site.git("-C", site.tree, "config", "--worktree", "http.extraheader", "Authorization: planted")
  site.put(join(site.home, ".gitconfig"), "[user]\nname = Ada\n[github]\ntoken = planted\n")
  const { work, outside } = await site.open()
  site.git("pack-refs", "--all")
  expect(
    await output(work("echo two >> a.txt; git status --short; git diff --numstat; git log --format=%s main")),
  ).toBe("M a.txt\n1\t0\ta.txt\nStart")
  const search = 'git config --list; grep -rh planted "$(git rev-parse --git-common-dir)"; true'
  expect(await output(outside(search))).toContain("planted")
  expect(await output(work(search))).not.toContain("planted")
  expect(await output(work("git config user.name"))).toBe("Ada")
  expect((await work("git branch new")).code).not.toBe(0)
})

test("home, /tmp and scratch last for one worktree until it is wiped", async () => {
  const site = makeSite()
  const { sandbox, work, setup } = await site.open()
  const files = `~/note /tmp/note ${quote(join(sandbox.scratch(site.tree), "note"))}`
  const kept = site.put(join(site.root, "kept/file"), "kept")
  await output(setup(`echo x | tee ${files}; ln -s ${quote(dirname(kept))} ~/link; mkdir -p ~/a/b; chmod 0 ~/a`))
  expect((await work(`cat ${files}`)).stdout).toBe("x\nx\nx\n")
  expect((await work(`cat ${files}`, { tree: site.other })).stdout).toBe("")
  sandbox.wipe(site.tree)
  expect(await work(`cat ${files} 2>/dev/null; echo y > /tmp/note`)).toMatchObject({ code: 0, stdout: "" })
  expect(readFileSync(kept, "utf8")).toBe("kept")
})

test("set-up reads the registry settings, and work gets only what says how to build", async () => {
  const site = makeSite()
  const authority = site.put(join(site.root, "company/ca.pem"), "planted")
  site.put(join(site.home, ".npmrc"), `_authToken=planted\ncafile=${authority}\nother=\${COMPANY_TOKEN}\n`)
  for (const file of ["pip/pip.conf", "pnpm/config.yaml", "pnpm/auth.ini"])
    site.put(join(site.home, ".config", file), "planted")
  site.put(join(site.home, ".config/go/env"), "GOFLAGS=-tags=x\nGOPROXY=https://me:planted@example.invalid\n")
  site.put(join(site.home, ".cargo/credentials.toml"), "planted")
  site.put(
    join(site.home, ".cargo/config.toml"),
    '[build]\njobs = 1\nbuild-dir = "/planted"\n[registry]\ntoken = "planted"\n',
  )
  const { work, setup } = await site.open({ env: { CARGO_HOME: join(site.home, ".cargo"), COMPANY_TOKEN: "planted" } })
  const read = `cat ~/.npmrc ~/.config/{pip/pip.conf,pnpm/{config.yaml,auth.ini},go/env} $CARGO_HOME/*.toml ${quote(authority)}; echo $COMPANY_TOKEN`
  expect((await output(setup(read))).match(/planted/g)).toHaveLength(10)
  const seen = await output(work(read))
  expect(seen).not.toContain("planted")
  expect(seen).toMatch(/GOFLAGS=-tags=x[\s\S]*jobs = 1/)
})

test("work cannot change a cache that another worktree uses", async () => {
  const site = makeSite()
  const { work, setup } = await site.open()
  const caches = "$npm_config_cache $pnpm_config_store_dir $PIP_CACHE_DIR $GOMODCACHE $GOCACHE/00 $CARGO_HOME/registry"
  const each = (command) => `for cache in ${caches}; do ${command}; done; true`
  await output(setup(each("mkdir -p $cache; echo good > $cache/entry")))
  await output(work(each("mkdir -p $cache; echo bad > $cache/entry; rm -f $cache/entry; echo bad > $cache/entry")))
  const read = each("cat $cache/entry")
  expect(await output(setup(read, { tree: site.other }))).toBe(Array(6).fill("good").join("\n"))
  expect(await output(work(read, { tree: site.other }))).toBe("good\ngood\ngood")
})
