import { belongsToTests, configuresChecks } from "../proof/judges/paths.ts"

const SOURCE =
  /\.([cm]?[jt]sx?|vue|svelte|astro|s?css|html?|pyx?|go|rs|java|kts?|scala|groovy|clj[sc]?|cs|fs|swift|mm?|c|h|[ch]pp|cc|cxx|hh|cu|zig|nim|d|rb|php|pl|pm|lua|r|jl|dart|exs?|erl|hs|elm|mli?|el|lisp|rkt|(ba|z)?sh|fish|ps1|sql|nix|tf|sol|f90)$/i

const NOT_OURS = /(^|\/)(node_modules|vendor|third_party|dist)\/|\.min\.\w+$/

/** The project's own program text: no test, runner configuration, data or prose. */
export function isProductCode(path: string): boolean {
  return SOURCE.test(path) && !NOT_OURS.test(path) && !judgesCode(path)
}

export function judgesCode(path: string): boolean {
  return belongsToTests(path) || configuresChecks(path, new Set(), false)
}
