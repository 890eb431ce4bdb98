/** dsh's shapes, in every version, turned into the addon's and back. */
import { randomUUID } from 'node:crypto'

/**
 * @import { Context } from '@deepseek-ai/cordis'
 * @import { Agent } from '@deepseek-ai/dsh-agent'
 * @import { Message, UserMessage } from '@deepseek-ai/dsh-llm'
 * @import { Session, SessionId } from '@deepseek-ai/dsh-session'
 * @import { ToolExecutionResult } from '@deepseek-ai/dsh-tools'
 * @import { Inbound, Interruption, Notice, ToolResult } from '../native/index.cjs'
 */

const PLUGIN = 'dsh-backstop'
/** From this log version a plugin's name is part of the source's kind. Each shape breaks the other's logs. */
const NAMED_KIND_VERSION = 4
/** Enough to reach past a run of pasted logs and short answers to the user's own words. */
const RECALLED_EXCHANGES = 30

/** @param {Context} ctx */
export function dshHome(ctx) {
  /** @type {(() => string) | undefined} */
  const homePath = ctx.get('dshHomePath')
  return homePath?.() ?? process.env.DSH_HOME
}

/**
 * Ask before registering anything after `apply`. An unload takes the plugin's effects at once, and runs their disposers some promise jobs later.
 * In between, a new effect throws or outlives the load. The fiber's id and state do not show a restart on every dsh.
 * @param {Context} ctx
 */
export function isLoaded(ctx) {
  return ctx.fiber.getEffects().length > 0
}

/**
 * The plugin's whole row in the profile, if dsh's loader started it.
 * @param {Context} ctx
 * @returns {object | undefined}
 */
export function rowOf(ctx) {
  return /** @type {{ entry?: { options?: object } }} */ (ctx.fiber).entry?.options
}

/**
 * What a headless run was started with. Any other run has none.
 * @param {Context} ctx
 * @returns {object | undefined}
 */
export function headlessRun(ctx) {
  return ctx.get('headlessStartup')
}

/**
 * Whether the run returns when the turn ends, as a headless one and one of the SDK do.
 * @param {Context} ctx
 */
export function isOneShot(ctx) {
  return headlessRun(ctx) !== undefined || ctx.get('sdkAppStartup') !== undefined
}

/**
 * Whether a one-shot run first waits for the agent's subagents. Only headless does, from dsh 0.2.
 * @param {Context} ctx
 */
export function awaitsSubagents(ctx) {
  return headlessRun(ctx) !== undefined && ctx.get('subagents')?.waitForChildren !== undefined
}

/**
 * Where the conversation runs, and whether a goal stops with its turn.
 * @param {Context} ctx
 * @param {SessionId} sessionId
 * @returns {Parameters<import('../native/index.cjs').Conversation['advice']>}
 */
export function surroundings(ctx, sessionId) {
  const agent = ctx.get('agents')?.get(sessionId)
  const hasGoal = agent !== undefined && ctx.get('goals')?.get(agent)?.phase === 'active'
  const headless = headlessRun(ctx)
  if (headless) return ['sessionId' in headless ? 'resumable-run' : 'single-run', hasGoal]
  return [ctx.get('sdkAppStartup') ? 'program' : 'chat', hasGoal]
}

/**
 * Whether the agent is in plan mode. On the web that service belongs to the agent's preset.
 * @param {Context} ctx
 * @param {Agent} agent
 * @returns {boolean}
 */
export function isPlanning(ctx, agent) {
  const planMode = ctx.get('agentPresets')?.serviceFor?.(agent, 'planMode') ?? ctx.get('planMode')
  return planMode?.get(agent).active === true
}

/**
 * For a subagent, the ids of the conversations above it, nearest first.
 * @param {Context} ctx
 * @param {Agent} agent
 */
export function ancestorsOf(ctx, agent) {
  /** @type {string[]} */
  const ids = []
  /** @type {Session['header'] | undefined} */
  let header = agent.session.header
  while (header?.origin === 'subagent' && header.parentSession && !ids.includes(header.parentSession)) {
    ids.push(header.parentSession)
    header = ctx.get('agents')?.get(header.parentSession)?.session.header
  }
  const root = header ? undefined : rootOf(ctx, agent)
  return root && !ids.includes(root) ? [...ids, root] : ids
}

/**
 * The conversation at the top. On dsh 0.2 a subagent goes on after the one that started it has ended.
 * @param {Context} ctx
 * @param {Agent} agent
 * @returns {string | undefined}
 */
function rootOf(ctx, agent) {
  try {
    return ctx.get('subagents')?.rootOf?.(agent).id
  } catch {
    // dsh throws once that conversation is closed too.
    return undefined
  }
}

/**
 * Whether the turn has been cancelled, or already has input for another step.
 * @param {Agent} agent
 * @param {AbortSignal} signal
 */
export function isOvertaken(agent, signal) {
  return signal.aborted || agent.inbox.nextStep.length > 0
}

/**
 * A message without an id is accepted, and then the log no longer restores.
 * @param {string} text
 * @param {object} source
 * @param {string} [id]
 */
function message(text, source, id = randomUUID()) {
  /** @type {unknown} */
  const built = { id, role: 'user', content: [{ type: 'text', text }], source }
  return /** @type {UserMessage} */ (built)
}

/**
 * @param {Session} session
 * @param {Notice} notice
 */
export function noticeMessage(session, { mark, summary, text }) {
  const sender =
    session.header.version >= NAMED_KIND_VERSION ? { kind: `plugin:${PLUGIN}` } : { kind: 'plugin', plugin: PLUGIN }
  return message(text, { ...sender, form: 'notice', summary }, `${mark}.${randomUUID()}`)
}

/**
 * Some gateways refuse a call without a session id, and with the real one dsh may attach the conversation's log.
 * @param {string} sessionId
 */
export function sideSessionId(sessionId) {
  return /** @type {SessionId} */ (`${sessionId}-backstop`)
}

/**
 * An error that fails a turn under our own code. dsh keeps the code only of its `LlmError`, which a plugin
 * must not import, so the class is taken from the error that `llm` throws for a provider with no name.
 * @param {Context} ctx
 * @param {Interruption} interruption
 * @returns {Error}
 */
export function turnError(ctx, { mark, code, message }) {
  try {
    ctx.get('llm')?.providerRetryPolicy('')
  } catch (sample) {
    const { name, constructor: LlmError } = /** @type {any} */ (sample)
    if (name === 'LlmError') return new LlmError(message, code, { requestId: mark })
  }
  return new Error(`${code}: ${message}`)
}

/**
 * The prompt of a side call, which enters no log.
 * @param {string} text
 */
export function promptMessage(text) {
  return message(text, { kind: 'user' })
}

/** @param {Pick<Message, 'content'>} holder */
function textOf({ content }) {
  let text = ''
  for (const block of content) if (block.type === 'text') text += block.text
  return text
}

/**
 * @param {UserMessage} received
 * @returns {Inbound}
 */
export function inbound(received) {
  const source = /** @type {Record<string, unknown>} */ (/** @type {unknown} */ (received.source))
  const field = (/** @type {string} */ key) => (typeof source[key] === 'string' ? source[key] : undefined)
  return [received.source.kind, textOf(received), field('plugin'), field('form'), field('senderSessionId')]
}

/**
 * The latest requests in a session's history, oldest first, each with the last reply to it. A goal's rounds count as one.
 * @param {Session} session
 * @param {(kind: string) => boolean} isRequest
 */
export function lastExchanges(session, isRequest) {
  /** @type {[kind: string, question: string, reply: string, timeMs: number, isInherited: boolean][]} */
  const exchanges = []
  const times = messageTimes(session)
  let reply = ''
  for (const entry of session.deriveMessages().toReversed()) {
    if (exchanges.length === RECALLED_EXCHANGES) break
    const kind = /** @type {string} */ (entry.source.kind)
    if (entry.role === 'assistant') reply ||= textOf(entry)
    else if (isRequest(kind)) {
      const time = times.get(entry.id) ?? 0
      if (kind !== 'goal' || exchanges[0]?.[0] !== 'goal') exchanges.unshift([kind, textOf(entry), reply, time, time < session.header.createdAt])
      reply = ''
    }
  }
  return exchanges
}

/**
 * When each message to the model was logged, by its id.
 * @param {Session & { snapshotEvents?: () => Session['events'] }} session dsh 0.2 has only `snapshotEvents`
 */
function messageTimes(session) {
  /** @type {Map<string, number>} */
  const times = new Map()
  for (const event of session.snapshotEvents?.() ?? session.events ?? []) if (event.type === 'user/message') times.set(event.data.id, event.time)
  return times
}

/** @param {Session} session */
export function lastMessageId(session) {
  return session.deriveMessages().at(-1)?.id
}

/**
 * What the history has gained after a message: only replies and tool results are `work`. If the message has been compacted away, anything may have come.
 * @param {Session} session
 * @param {Message['id'] | undefined} id
 */
export function gainSince(session, id) {
  const messages = session.deriveMessages()
  const last = messages.findLast(entry => entry.id === id || (entry.source.kind !== 'model' && entry.source.kind !== 'tool'))
  if (last?.id !== id) return 'input'
  return last === messages.at(-1) ? 'nothing' : 'work'
}

/** @param {Session} session */
export function lastReplyId(session) {
  return session.deriveMessages().findLast(({ role }) => role === 'assistant')?.id
}

/**
 * @param {ToolExecutionResult} result
 * @returns {ToolResult}
 */
export function toolResult(result) {
  const value = /** @type {{ kind?: unknown, exitCode?: unknown } | null | undefined} */ (result.value)
  return {
    output: textOf(result),
    isError: result.isError,
    exitCode: value?.kind === 'foreground' && typeof value.exitCode === 'number' ? value.exitCode : undefined,
    code: result.error?.info?.code,
  }
}
