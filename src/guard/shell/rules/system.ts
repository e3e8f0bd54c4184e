import { always, type Call, list, PROCESSES, type Rules } from "../call.ts"
import { options } from "../options.ts"

export const SYSTEM: Rules = {
  [`shred mkfs mke2fs mkswap wipefs blkdiscard fdisk sfdisk sgdisk parted cryptsetup shutdown reboot halt poweroff
    init telinit`]: (call) => {
    if (!/^(-l|--list)$/.test(call.args[0] ?? "")) call.report("machine")
  },
  "useradd userdel usermod groupadd passwd chpasswd visudo iptables nft ufw modprobe umount swapoff chroot nsenter":
    always("outside"),
  mount: (call) => {
    if (options(call.args, "-t").operands.length) call.report("outside")
  },
  "crontab at": (call) => {
    if (!options(call.args).has("-l")) call.report("outside")
  },
  "systemctl service launchctl": (call) => {
    const { operands } = options(call.args)
    if (operands.some((word) => /^(reboot|poweroff|halt|suspend|hibernate|kexec)$/.test(word))) call.report("machine")
    else if (operands.length && !operands.some((word) => /^(status|show|cat|list|is-)/.test(word)))
      call.report("outside")
  },
  "pkill killall killall5": always("kill"),
  kill: (call) => {
    // The first argument is the signal when it has a dash. After it, -1 is every process and 0 the caller's group.
    const targets = call.args.slice(/^-[sn]$/.test(call.args[0] ?? "") ? 2 : Number(call.args[0]?.startsWith("-")))
    const everyone =
      targets.some((target) => /^(-?1|0)$/.test(target) || target === PROCESSES) || call.args.join() === "-1"
    if (everyone && !/^-[l0]$/.test(call.args[0] ?? "")) call.report("kill")
  },
  luff,
}

const LUFF_READS = list("status plan diff evidence usage doctor guard search read verify qualify help")
const LUFF_APPROVES = list("approve apply resume revise abandon publish")

function luff(call: Call): void {
  const given = options(call.args, "--model-url --model --context --parallel")
  const [command = "", verb = ""] = given.operands
  const detail = `luff ${command}`.trim()
  if (given.has("-h --help") || LUFF_READS.includes(command)) return
  if (command === "ci" && !given.has("--write --results")) return
  if (command === "memory" && /^(add|search|list)$/.test(verb)) return
  // A slash command is the user's word, as /go and /apply are.
  const isSlash = command === "ask" && given.operands.some((word) => word.trimStart().startsWith("/"))
  const approves =
    isSlash ||
    LUFF_APPROVES.includes(command) ||
    /^(review|forget)$/.test(verb) ||
    given.has("-y --yes --away --attached")
  call.report(approves ? "approve" : "steer", detail)
}
