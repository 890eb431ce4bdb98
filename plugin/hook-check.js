/** Showing the addon which hooks have fired and what the sessions' logs say, so that it can tell when one is missing. */
import { realpathSync } from 'node:fs'
import { createRequire } from 'node:module'
import { isLoaded } from './host.js'
import { safely } from './safety.js'

/**
 * @import { Context } from '@deepseek-ai/cordis'
 * @import { Session, SessionEvent } from '@deepseek-ai/dsh-session'
 * @import { HookCheck } from '../native/index.cjs'
 */

/**
 * No service gives it, so it is read where dsh itself reads it.
 * @param {Context} ctx
 * @returns {string | undefined}
 */
export function dshVersion(ctx) {
  try {
    const anchor = ctx.get('profileContext')?.installAnchor ?? realpathSync(process.argv[1])
    return String(createRequire(anchor)('@deepseek-ai/dsh-app-boot/package.json').version)
  } catch {
    // A program may embed dsh's loop without that package.
    return undefined
  }
}

/**
 * @param {Context} ctx
 * @param {HookCheck} check
 */
export function registerHookCheck(ctx, check) {
  for (const name of check.names()) onFirstCall(ctx, name, () => check.fired(name))

  /** @type {WeakMap<Session, 'begun' | 'stepped'>} A turn that began before we were loaded proves nothing. */
  const turns = new WeakMap()
  const noteStep = expectLoggedStep(ctx, () => check.missedLog())
  followLogs(ctx, noteStep, (session, event) => {
    if (event.type === 'turn/start') turns.set(session, 'begun')
    else if (event.type === 'step/start' && turns.has(session)) {
      turns.set(session, 'stepped')
      noteStep()
    } else if (turns.get(session) === 'stepped') {
      const outcome = outcomeOf(event)
      if (outcome) check.logged(event.type, outcome)
    }
  })
}

/**
 * An agent that we saw start running has logged a step by the time that its turn stops.
 * @param {Context} ctx
 * @param {() => void} report called if none was seen
 * @returns {() => void} to call when one is
 */
function expectLoggedStep(ctx, report) {
  const started = new WeakSet()
  const stops = [
    ctx.on('agent/status', ({ agent, status }) => void safely(() => status === 'running' && started.add(agent))),
    ctx.on('agent/turn-stopping', ({ agent }) => void safely(() => started.has(agent) && report())),
  ]
  return () => stops.splice(0).forEach(stop => stop())
}

/**
 * @param {Context} ctx
 * @param {string} hook
 * @param {() => void} report
 */
function onFirstCall(ctx, hook, report) {
  /** @type {(...args: unknown[]) => unknown} */
  const listener = (...args) => {
    stop()
    safely(report)
    const next = args.at(-1)
    return typeof next === 'function' ? next() : undefined
  }
  const stop = ctx.on(/** @type {any} */ (hook), listener, { prepend: true })
}

/**
 * On dsh 0.1 every chunk of a stream is an event, and one listener adds a tenth to a long stream.
 * So at the first chunk the listener leaves, and from then on the last turn is read when an agent goes idle.
 * @param {Context} ctx
 * @param {() => void} noteStep a chunk shows a step, whose start we may have missed
 * @param {(session: Session, event: SessionEvent) => void} see
 */
function followLogs(ctx, noteStep, see) {
  const loadedAt = Date.now()
  /** @param {Session} session */
  const readLastTurn = session => {
    const { events } = session
    /** @type {SessionEvent[]} */
    const turn = []
    for (let at = events.length - 1; at >= 0 && turn.at(-1)?.type !== 'turn/start'; at--) {
      const event = events[at]
      if (event.type !== 'assistant/chunk') turn.push(event)
      // A reply names its chunks, so they can be stepped over.
      if (event.type === 'assistant/message') at = Math.min(at, event.sourceEventSeqs?.[0] ?? at)
    }
    if (turn.reverse()[0]?.time >= loadedAt) for (const event of turn) see(session, event)
  }
  const stop = ctx.on('session/event', (session, event) => {
    if (event.type !== 'assistant/chunk') return safely(() => see(session, event))
    stop()
    safely(noteStep)
    safely(() => isLoaded(ctx) && ctx.on('agent/status', ({ agent, status }) => void (status === 'idle' && safely(() => readLastTurn(agent.session)))))
  })
}

/**
 * How a reply, a tool call or a turn turned out. A result that a compaction rewrites is no new call.
 * @param {SessionEvent} event
 * @returns {string | undefined}
 */
function outcomeOf(event) {
  if (event.type === 'assistant/message') return 'ok'
  if (event.type === 'turn/end') return event.data.reason.kind === 'error' ? event.data.reason.error.code : event.data.reason.kind
  if (event.type !== 'tool/result' || event.surfaceOp !== 'append') return undefined
  // From log version 4 the flag is on the message.
  const { message } = event.data
  return ('isError' in message ? message.isError : message.content[0]?.isError) ? 'error' : 'ok'
}
