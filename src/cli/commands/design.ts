import { existsSync } from "node:fs"
import { relative } from "node:path"
import { findRepository } from "../../git/repository.ts"
import { designDocument, remarksOn } from "../../knowledge/design/document.ts"
import { measure } from "../../knowledge/design/measure.ts"
import { designSource, saveDesign, unknownSource } from "../../knowledge/design/reference.ts"
import { fromTemplate } from "../../knowledge/design/template.ts"
import { permittedAddresses, refuseModelsShell } from "../../knowledge/outside.ts"
import { logRequest } from "../../web/research/consent.ts"
import type { Flags, Status } from "../flags.ts"
import { print } from "../output.ts"
import { type WebFlags, webSettingsFor } from "../web-settings.ts"

export interface DesignFlags extends WebFlags {
  force?: boolean
}

export async function design(flags: Flags & DesignFlags, text = ""): Status {
  refuseModelsShell("/design")
  const repository = await findRepository(process.cwd())
  const root = repository?.root ?? process.cwd()
  const { designDir, privateHosts } = await webSettingsFor(repository, flags)
  const isTemplateFile = /\.md$/i.test(text) && existsSync(text)
  const found = isTemplateFile ? { template: text } : designSource(text, process.cwd(), root, designDir)
  if (!found) throw unknownSource(text, root, designDir)
  if ("template" in found) {
    const { design, remarks } = fromTemplate(found.template)
    const copied = saveDesign(root, design, Boolean(flags.force), remarks)
    print(flags, copied, () => copied.text)
    return 0
  }
  const source = "url" in found ? found.url : found.html
  const start = "url" in found ? new URL(found.url) : undefined
  // A refusal then costs no browser.
  if (start) await permittedAddresses(start, privateHosts)
  const onHost = (url: URL): void =>
    logRequest(repository, { by: "design", url: url.host === start?.host ? source : url.origin })
  const measured = await measure({ source, root, privateHosts, onHost })
  const document = designDocument(start ? source : relative(root, source), measured)
  const saved = saveDesign(root, document, Boolean(flags.force), remarksOn(measured))
  print(flags, { ...saved, themes: measured.themes }, () => saved.text)
  return 0
}
