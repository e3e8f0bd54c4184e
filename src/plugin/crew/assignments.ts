import type { Context } from "@opencode/plugin/promise/plugin"
import { redact } from "../../guard/secrets.ts"
import { Repetition } from "../../hosts/repetition.ts"
import { headline } from "../../system/text.ts"
import { addressesIn } from "../../web/read/address.ts"
import { converse, lastWords } from "../children.ts"
import { PRIMARY } from "../primary.ts"
import { type Answer, type Outcome, outcomeOf, type Scene, type Specialist } from "./declare.ts"

/** One turn of one specialist. Its limits hold for the conversation, whatever the agent is called there. */
export interface Assignment<State = unknown> {
  specialist: Specialist<State>
  state: State
  scene: Scene
  task: string
  /** Run when it is over. */
  endings: (() => void)[]
  /** The user chose the agent in OpenCode itself, so no code waits for the answer. */
  isDirect?: boolean
  /** The user has written again. The limits last until the next request, since a reply may be on its way. */
  isOver?: boolean
  steps: number
  repetition: Repetition
  isClosed?: boolean
  wasReminded?: boolean
  wasWarned?: boolean
  /** Why luff ended the turn. */
  cutShort?: string
}

export class Assignments {
  private readonly open = new Map<string, Assignment>()

  constructor(
    private readonly ctx: Context,
    /** Those that are agents of OpenCode too. */
    readonly listed: Specialist[],
  ) {}

  of(sessionID: string): Assignment | undefined {
    return this.open.get(sessionID)
  }

  /** Undefined where the user has an agent of that name with a prompt of its own. */
  async bundled(agent: string): Promise<Specialist | undefined> {
    const specialist = this.listed.find(({ name }) => name === agent)
    if (!specialist) return undefined
    const found = (await this.ctx.agent.list()).data.find(({ id }) => id === agent)
    return found?.system === specialist.system ? specialist : undefined
  }

  async begin<State>(
    specialist: Specialist<State>,
    scene: Scene,
    task: string,
    given?: State,
  ): Promise<Assignment<State>> {
    const state = given ?? ((await specialist.start?.(scene)) as State)
    const assignment = { specialist, state, scene, task, endings: [], steps: 0, repetition: new Repetition() }
    this.open.set(scene.sessionID, assignment)
    scene.site.specialists.add(scene.sessionID)
    return assignment
  }

  forget(sessionID: string): void {
    const assignment = this.open.get(sessionID)
    this.open.delete(sessionID)
    assignment?.scene.site.specialists.delete(sessionID)
    for (const end of assignment?.endings ?? []) end()
  }

  /** Runs a specialist in a child of the scene's conversation. */
  async ask<State>(
    parent: Scene,
    specialist: Specialist<State>,
    prompt: string,
    state?: State,
  ): Promise<Answer<State>> {
    const agent = (await this.bundled(specialist.name)) ? specialist.name : PRIMARY
    const sessionID = await this.child(parent, agent, `${specialist.name}: ${headline(prompt, 50)}`, prompt)
    try {
      const assignment = await this.begin(specialist, { ...parent, sessionID }, prompt, state)
      await converse(this.ctx, sessionID, prompt, parent.signal)
      return { ...(await this.report(assignment)), state: assignment.state }
    } finally {
      this.forget(sessionID)
    }
  }

  /** Asks an agent by its name. One of the user's own keeps its prompt, tools and permissions. */
  async consult(parent: Scene, agent: string, prompt: string): Promise<Outcome> {
    const specialist = await this.bundled(agent)
    if (specialist) {
      const { state: _, ...outcome } = await this.ask(parent, specialist, prompt)
      return outcome
    }
    const sessionID = await this.child(parent, agent, `${agent}: ${headline(prompt, 50)}`, prompt)
    await converse(this.ctx, sessionID, prompt, parent.signal)
    return { text: await lastWords(this.ctx, sessionID, agent) }
  }

  async report({ specialist, state, scene, cutShort }: Assignment): Promise<Outcome> {
    const words = await lastWords(this.ctx, scene.sessionID, specialist.name)
    const fromWeb = specialist.tools.some((name) => name.startsWith("web"))
    const outcome = { fromWeb, ...outcomeOf((await specialist.report?.(state, words, scene)) ?? words) }
    outcome.text = redact(outcome.text, await scene.site.secrets())
    const fault = cutShort ?? (outcome.text.trim() ? undefined : "gave no answer")
    if (!fault) return outcome
    return { ...outcome, text: `${outcome.text}\n\nThe ${specialist.name} ${fault}.`.trim(), exit: 1 }
  }

  private async child(
    { sessionID: parentID, web }: Scene,
    agent: string,
    title: string,
    prompt: string,
  ): Promise<string> {
    const own = agent === PRIMARY ? undefined : (await this.ctx.agent.list()).data.find(({ id }) => id === agent)?.model
    const model = own ?? (await this.ctx.session.get({ sessionID: parentID })).model
    const { id } = await this.ctx.session.create({ parentID, agent, model, title })
    // A model may have written the prompt, so an address in it is trusted only as far as it was in the parent.
    for (const url of addressesIn(prompt)) {
      const origin = web.inquiry(parentID).originOf(url)
      if (origin) web.inquiry(id).learn([url], origin)
    }
    return id
  }
}
