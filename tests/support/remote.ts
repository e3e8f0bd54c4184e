import { spawn } from "node:child_process"
import { once } from "node:events"
import { mkdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { LUFF } from "./project.ts"

/** Answers as the forge's API would, and keeps what it was asked. */
const GH = `#!/bin/sh
[ "$1" = auth ] && exit 0
for path; do :; done
echo "$path" >> "$0.paths"
case "$path" in
  */pulls|*/comments) cat > "$0.body"; echo '{"number": 7, "html_url": "https://github.example/me/blog/pull/7"}' ;;
  */pulls\\?*) echo '[{"number": 7, "html_url": "https://github.example/me/blog/pull/7"}]' ;;
  *) cat "$0.answer" ;;
esac
`

/** Gives a project an origin that looks like a forge's and is a bare repository beside it, and a stand-in for gh. */
export function addRemote(project) {
  const bare = join(project.root, "me/blog.git")
  mkdirSync(bare, { recursive: true })
  const git = (...args) => project.git("-C", bare, ...args)
  git("init", "-q", "--bare", "-b", "main")
  const ssh = project.put(
    "../ssh",
    '#!/bin/sh\nfor command; do :; done\ncd "$(dirname "$0")" && exec sh -c "$command"\n',
    0o755,
  )
  const gh = project.put("../bin/gh", GH, 0o755)
  Object.assign(project.env, {
    GIT_SSH: ssh,
    GIT_SSH_VARIANT: "ssh",
    PATH: `${join(project.root, "bin")}:${project.env.PATH}`,
  })
  project.git("remote", "add", "origin", "git@github.example:me/blog.git")
  project.git("push", "-q", "origin", "main")
  return {
    git,
    gh,
    refs: () => git("for-each-ref", "--format=%(refname:short) %(objectname)").split("\n"),
    sent: () => JSON.parse(readFileSync(`${gh}.body`, "utf8")),
    asked: () => readFileSync(`${gh}.paths`, "utf8").trim().split("\n"),
  }
}

/** Runs luff as the TUI does, and gives one answer when it asks. */
export async function answering(project, answer, ...args) {
  const child = spawn(process.execPath, [LUFF, "--attached=user", ...args], { cwd: project.dir, env: project.env })
  let said = ""
  child.stderr.on("data", (chunk) => {
    said += chunk
    if (String(chunk).includes('{"ask"')) child.stdin.write(`${JSON.stringify(answer)}\n`)
  })
  const [stdout, [code]] = await Promise.all([text(child.stdout), once(child, "close")])
  return { code, stdout, said }
}
