/**
 * Loaded into every Node process of a check, and idle unless the process turns out to be a test runner. It adds no
 * `--test-reporter`, since Node refuses to start when that meets a project's own flag without a destination.
 */
export const NODE_PRELOAD = String.raw`"use strict"
const EventEmitter = require("node:events")
const Module = require("node:module")
const path = require("node:path")
const { openSync, readFileSync, realpathSync, writeSync } = require("node:fs")
const main = process.argv[1] ?? ""
let report

function note(record) {
  try {
    report ??= openSync(path.join(__dirname, "..", process.pid + "-" + Math.random() + ".jsonl"), "a")
    writeSync(report, JSON.stringify(record) + "\n")
  } catch {}
}

// What a test starts is its own business, so it gets the environment as the user had it.
function begin(runner) {
  note({ runner })
  for (const [name, added] of Object.entries(require("../added.json"))) {
    if (process.env[name] === added) delete process.env[name]
    else if (process.env[name]) process.env[name] = process.env[name].replace(added, "")
  }
}

function watchNodeTest() {
  const isChild = Boolean(process.env.NODE_TEST_CONTEXT)
  // Without isolation the runner starts before any preload, and its text is all there is.
  const oneProcess = /test-isolation[= ]none/.test(process.execArgv.join(" ") + process.env.NODE_OPTIONS)
  let listening = false
  let drained = false
  if (isChild) begin("node:test")
  else if (process.execArgv.includes("--test") && !oneProcess) return note({ runner: "node:test", end: true })

  const init = EventEmitter.init
  EventEmitter.init = function (...args) {
    const result = init.apply(this, args)
    if (!listening && this.constructor?.name === "TestsStream" && !startsChildren()) listen(this)
    return result
  }

  function startsChildren() {
    const limit = Error.stackTraceLimit
    Error.stackTraceLimit = 20
    const stack = String(new Error().stack)
    Error.stackTraceLimit = limit
    return stack.includes("node:internal/test_runner/runner")
  }

  function listen(stream) {
    listening = true
    if (!isChild) begin("node:test")
    const names = []
    const ended = (status) => (test) => {
      const suite = test.details?.type === "suite"
      if (suite) return test.details.error?.failureType === "testCodeFailure" && note({ broken: true })
      if (!test.nesting && path.resolve(test.name) === main) return status === "failed" && note({ broken: true })
      const excused = [test.skip, test.todo, test.expectFailure].some((mark) => mark !== undefined && mark !== false)
      note({ file: main, names: [...names.slice(0, test.nesting), test.name], status: excused ? "skipped" : status })
    }
    stream.on("test:start", (test) => (names[test.nesting] = test.name))
    stream.on("test:pass", ended("passed"))
    stream.on("test:fail", ended("failed"))
    stream.on("test:plan", (plan) => plan.nesting === 0 && note({ end: true }))
  }

  if (!isChild && !/test|spec/.test(path.basename(main))) return
  process.once("beforeExit", () => (drained = true))
  process.once("exit", (code) => {
    const loaded = process.moduleLoadList.includes("NativeModule test")
    if (listening || !(isChild || (loaded && (code !== 0 || !drained)))) return
    // A file of plain assertions is one test, if it ran to its end.
    if (!loaded && drained && code === 0 && /\bassert\b/.test(readFileSync(main, "utf8"))) note({ file: main, names: [], status: "passed" })
    // A plain script may end with process.exit(0). One that loaded node:test meant to declare tests.
    note({ runner: "node:test", broken: code !== 0, end: code !== 0 || drained || !loaded })
  })
}

// A --reporters flag would replace the project's own, so the reporter joins the configuration once it is read.
function watchJest() {
  let started = false
  module.exports = class {
    onRunStart() {
      started = true
    }
    onTestResult(_test, { testFilePath: file, testResults, testExecError, failureMessage }) {
      const message = testExecError ? testExecError.message + failureMessage : ""
      if (/child process exceptions|Call retries were exceeded|worker process .* was terminated/.test(message)) note({ unfinished: true })
      else if (testExecError && !testResults.length && !/at least one test/.test(message)) note({ broken: true })
      for (const { ancestorTitles, title, status, failing } of testResults) {
        const ran = status === "failed" || (status === "passed" && !failing)
        note({ file, names: [...ancestorTitles, title], status: ran ? status : "skipped" })
      }
    }
    onRunComplete() {
      note({ end: true })
    }
    getLastError() {}
  }
  const load = Module._load
  Module._load = function (request, ...rest) {
    const loaded = load.call(this, request, ...rest)
    if (request !== "jest-config" || !loaded.readConfigs) return loaded
    const readConfigs = async (argv, ...more) => {
      const read = await loaded.readConfigs(argv, ...more)
      if (argv.listTests || argv.showConfig || argv.clearCache) return read
      begin("jest")
      process.once("exit", (code) => code !== 0 && !started && note({ end: true }))
      const reporters = [...(read.globalConfig.reporters ?? [["default", {}]]), [__filename, {}]]
      return { ...read, globalConfig: Object.freeze({ ...read.globalConfig, reporters }) }
    }
    return Object.create(loaded, { readConfigs: { value: readConfigs } })
  }
}

function watchVitest(program) {
  const args = process.argv.slice(2)
  if (/^(list|bench|init)$/.test(args[0]) || args.some((arg) => /^(-v|-h|--version|--help)$/.test(arg))) return
  const chosen = args.some((arg) => /^--reporters?\b/.test(arg))
  const own = path.join(__dirname, "vitest.mjs")
  const flags = [...(chosen ? [] : ["--reporter=default"]), "--reporter=" + own]
  process.argv.splice(args.includes("--") ? process.argv.indexOf("--") : process.argv.length, 0, ...flags)

  // The flags have displaced the reporters in the configuration, whose files a later step may need.
  async function restoreReporters(vitest) {
    const exported = async (name) => import(require("node:url").pathToFileURL(Module.createRequire(program).resolve(name)))
    // Their place before vitest 5, and since.
    const builtIn = async () => (await exported("vitest/reporters").catch(() => exported("vitest/node"))).ReportersMap
    let { test, configFile, mode, root } = (vitest.vite ?? vitest.server).config
    // Since vitest 5, only the file still has them.
    if ([test?.reporters].flat(2).includes(own)) {
      const { loadConfigFromFile } = await exported("vite")
      test = configFile && (await loadConfigFromFile({ command: "serve", mode }, configFile, root, "silent")).config.test
    }
    for (const entry of [test?.reporters ?? []].flat()) {
      const [name, options = {}] = [entry].flat()
      if (/^(default|basic|verbose|dot|tree|agent|minimal|html)$/.test(typeof name === "string" && name)) continue
      const custom = async () => (await vitest.runner[vitest.runner.import ? "import" : "executeId"](name)).default
      const reporter =
        typeof name === "string" ? new ((await builtIn())[name] ?? (await custom()))(options) : name
      vitest.reporters.push(reporter)
      await reporter.onInit?.(vitest)
    }
  }

  function walk(task, file, names, hookFailed) {
    const messages = (task.result?.errors ?? []).map((error) => error?.message).join("\n")
    if (/process\.exit unexpectedly called/.test(messages)) note({ unfinished: true })
    if (task.tasks) {
      const failed = Boolean(messages) && !/^No test (suite )?found/.test(messages)
      if (failed && !task.tasks.length) note({ broken: true })
      for (const child of task.tasks) walk(child, file, [...names, child.name], hookFailed || failed)
      return
    }
    const state = /skip|todo/.test(task.mode) ? "skip" : task.result?.state
    if (state === "fail" || (hookFailed && state !== "pass")) note({ file, names, status: "failed" })
    else if (state === "pass" || state === "skip")
      note({ file, names, status: state === "pass" && !task.fails ? "passed" : "skipped" })
    else note({ unfinished: true })
  }

  globalThis[Symbol.for("luff.vitest")] = class {
    async onInit(vitest) {
      this.vitest = vitest
      begin("vitest")
      if (!chosen) await restoreReporters(vitest).catch((error) => console.error("luff: " + error))
    }
    onTestRunEnd() {
      if (this.ended) return
      this.ended = true
      for (const file of this.vitest.state.getFiles())
        walk(file, file.filepath, file.projectName ? [file.projectName] : [], false)
      note({ end: true })
    }
    onFinished() {
      this.onTestRunEnd()
    }
  }
}

try {
  const program = /jest|vitest|scripts/.test(main) ? realpathSync(require.resolve(main)) : main
  if (!require("node:worker_threads").isMainThread);
  else if (/\/(jest(-cli)?\/bin\/jest|react-scripts\/scripts\/test)\.js$/.test(program)) watchJest()
  else if (/\/vitest\/(vitest\.mjs|dist\/cli\.js)$/.test(program)) watchVitest(program)
  else watchNodeTest()
} catch {}
`

export const VITEST_REPORTER = 'export default globalThis[Symbol.for("luff.vitest")]\n'
