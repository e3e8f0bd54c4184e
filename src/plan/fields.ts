import type { Line } from "./lines.ts"
import type { Plan, Task } from "./plan.ts"
import { commandsIn, kindIn, pathsIn, servicesIn, taskIdsIn, type Value, yesOrNo } from "./values.ts"

/** What a "label: value" line means under a task, and what it means anywhere else. Without a meaning it is prose. */
export interface Field {
  label: RegExp
  /** With any other value, the line is prose. */
  only?: RegExp
  onTask?(value: Value, task: Task, plan: Plan): unknown
  onPlan?(value: Value, plan: Plan): unknown
}

/** Taken for prose, these would silently do nothing. */
const anywhere = (label: RegExp, onPlan: NonNullable<Field["onPlan"]>): Field => ({
  label,
  onPlan,
  onTask: (value, _, plan) => onPlan(value, plan),
})

const FIELDS: Field[] = [
  {
    label: /^checks?( commands?)?$/,
    onPlan: (value, plan) => plan.checks.push(...commandsIn(value)),
    onTask: (value, task) => Object.assign(task, { uncheckable: task.checks.push(...commandsIn(value)) === 0 }),
  },
  anywhere(/^set[- ]?up( commands?)?$/, (value, plan) => plan.setup.push(...commandsIn(value))),
  anywhere(/^(dev[- ]?)?shell$/, (value, plan) => Object.assign(plan, { shell: commandsIn(value)[0] })),
  anywhere(/^ci( commands?)?$/, (value, plan) => plan.ci.push(...commandsIn(value))),
  anywhere(/^hidden[- ]checks?$/, (value, plan) => plan.hiddenChecks.push(...commandsIn(value))),
  anywhere(/^hidden[- ]files?$/, (value, plan) => plan.hiddenFiles.push(...pathsIn(value))),
  anywhere(/^network$/, (value, plan) => Object.assign(plan, { network: yesOrNo(value) })),
  anywhere(/^services$/, (value, plan) => plan.services.push(...servicesIn(value))),
  anywhere(/^secret(s| files?)$/, (value, plan) => plan.secrets.push(...pathsIn(value))),
  { label: /^(owns?|files?)$/, onTask: (value, task) => task.owns.push(...pathsIn(value)) },
  { label: /^rewrites?$/, onTask: (value, task) => task.rewrites.push(...pathsIn(value)) },
  {
    label: /^(after|depends([- ]on)?|dependencies|deps?)$/,
    onTask: (value, task) => task.after.push(...taskIdsIn(value)),
  },
  { label: /^size$/, only: /^\W*(large|big|huge)\W*$/i, onTask: (_, task) => Object.assign(task, { large: true }) },
  { label: /^kind$/, onTask: (value, task) => Object.assign(task, { kind: kindIn(value) }) },
]

export function fieldOf(line: Line): { field: Field; value: Value } | undefined {
  const whole = line.heading && !line.text.includes(":") ? `${line.text}:` : line.text
  const [, given = "", text = ""] = /^([a-z][a-z -]{1,20}):(.*)$/is.exec(whole) ?? []
  const label = given.trim().toLowerCase()
  const field = FIELDS.find((each) => each.label.test(label) && (each.only?.test(text) ?? true))
  return field && !line.ordinal && !line.checkbox
    ? { field, value: { label, text: text.trim(), line: line.number } }
    : undefined
}
