import { join } from "node:path"
import { writeAtomically } from "../../system/files.ts"
import type { Launch } from "./agent.ts"
import { MAX_RESULT_CHARS } from "./tool.ts"

const FEATURES_OFF = [
  ...["shell_tool", "unified_exec", "shell_snapshot", "view_image", "code_mode", "code_mode_only", "sleep_tool"],
  ...["browser_use", "computer_use", "image_generation", "standalone_web_search", "request_permissions_tool"],
  ...["apps", "plugins", "hooks", "tool_suggest", "skill_mcp_dependency_install", "memories", "goals"],
  ...["multi_agent", "multi_agent_v2", "unbounded_connection_retries"],
]

export const THREAD_SETTINGS = {
  "agents.enabled": false,
  "tools.experimental_request_user_input.enabled": false,
  "tools.update_plan.enabled": false,
  web_search: "disabled",
  notify: [],
  // It counts four bytes as a token, and a character has at most that many.
  tool_output_token_limit: MAX_RESULT_CHARS,
  // What it would tell the model of the empty folder, and of a sandbox that luff's tools do not use.
  include_environment_context: false,
  include_permissions_instructions: false,
  "skills.include_instructions": false,
  project_doc_max_bytes: 0,
}

const PROCESS_SETTINGS = {
  // No folder above the empty one counts as a project, with settings of its own.
  project_root_markers: [],
  "analytics.enabled": false,
  // It asks an experiments service at each start. Unlike --disable, a setting may be unknown to an older Codex.
  "features.statsig_gates": false,
  "feedback.enabled": false,
  "otel.exporter": "none",
  "otel.trace_exporter": "none",
  "otel.metrics_exporter": "none",
  check_for_update_on_startup: false,
}

/** Codex's list of models gives each of them further tools, which no setting takes away. */
const NO_MODEL_TOOLS = {
  tool_mode: "direct",
  apply_patch_tool_type: null,
  multi_agent_version: null,
  experimental_supported_tools: [],
  supports_search_tool: false,
}

const catalogueIn = ({ cwd }: Launch): string => join(cwd, "models.json")

const overrides = (settings: object): string[] => [
  ...FEATURES_OFF.map((name) => `--disable=${name}`),
  ...Object.entries(settings).map(([name, value]) => `--config=${name}=${JSON.stringify(value)}`),
]

export const LIST_MODELS = ["debug", "models", ...overrides(PROCESS_SETTINGS)]

export function writeCatalogue(launch: Launch, models: object[]): void {
  const plain = models.map((model) => ({ ...model, ...NO_MODEL_TOOLS }))
  writeAtomically(catalogueIn(launch), JSON.stringify({ models: plain }))
}

export function codexArguments(launch: Launch): string[] {
  // A key from the environment must not replace the login that the user has saved.
  const store = launch.env.CODEX_API_KEY ? { cli_auth_credentials_store: "ephemeral" } : {}
  return ["app-server", ...overrides({ ...PROCESS_SETTINGS, ...store, model_catalog_json: catalogueIn(launch) })]
}
