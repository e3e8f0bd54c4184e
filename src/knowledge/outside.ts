import { AGENT_SHELL } from "../system/environment.ts"
import { hasCode, LuffError, UsageError } from "../system/errors.ts"
import { type Address, addressesOf } from "../web/read/address.ts"

/** These commands go out on the user's word. A model could give one from its shell, and so pass for the user. */
export function refuseModelsShell(command: string): void {
  if (process.env[AGENT_SHELL]) throw new UsageError(`This shell belongs to a model. Ask the user to give ${command}.`)
}

/** The addresses that may be connected to for a URL, under the rules for any page. */
export function permittedAddresses(url: URL, privateHosts: string[]): Promise<Address[]> {
  return addressesOf(url, privateHosts).catch((error) => {
    if (!hasCode(error, "ENOTFOUND", "EAI_AGAIN")) throw error
    throw new LuffError(`The name ${url.hostname} was not found. Check it, and your connection.`)
  })
}
