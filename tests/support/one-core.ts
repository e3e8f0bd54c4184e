import { execFileSync } from "node:child_process"
import { readFileSync } from "node:fs"

/**
 * Keeps this test file and what it starts on one core, so that llama.cpp takes one thread. Several threads spin while
 * they wait for each other, which beside another test costs far more than a tiny model's work.
 */
export function keepToOneCore() {
  const allowed = /^Cpus_allowed_list:\s*(.*)/m.exec(readFileSync("/proc/self/status", "utf8"))[1].match(/\d+/g)
  const core = allowed[Number(process.env.VITEST_POOL_ID) % allowed.length]
  execFileSync("taskset", ["-cp", core, String(process.pid)])
}
