/** The cordis listeners: each shows the supervisor an event and carries out what it says. */
import { argumentsOf } from './arguments.js'
import { registerPersonEvents } from './person.js'
import { isLoaded, isOneShot, noticeMessage, toolResult, turnError } from './host.js'
import { safely, reportFault } from './safety.js'
import { beginStep } from './step.js'
import { stop } from './stop.js'
import { watchStream } from './stream.js'

/**
 * Outermost, so that we see what the loop sees, deny before the user is asked for an approval, and
 * get our own errors before dsh's retry plugin does.
 */
const FIRST = { prepend: true }

/**
 * @param {import('@deepseek-ai/cordis').Context} ctx
 * @param {import('./watches.js').Watches} watches
 */
export function registerHooks(ctx, watches) {
  ctx.on('agent/pre-step', async (event, next) => {
    const { agent, step, signal } = event
    const decision = await next()
    if (decision.kind !== 'enter' || signal.aborted) return decision
    const watch = safely(() => watches.open(agent))
    if (!watch || (watch.isFaulted && step > 1)) return decision
    watch.isFaulted = false
    watches.expectRequest(watch, signal)
    // During `next`, we may have been unloaded, and a new load may have taken the context.
    hearStops ??= safely(() => !watches.signal.aborted && isLoaded(ctx) && listenForStops())
    let ours = safely(() => beginStep(ctx, watch, event, [signal, watches.signal]), watch)
    if (ours instanceof Promise) ours = await ours
    return ours?.length ? { ...decision, messages: [...decision.messages, ...ours] } : decision
  }, FIRST)

  ctx.on('llm/stream', (request, next) => {
    if (request.purpose === 'compaction') safely(() => watches.named(request.sessionId)?.conversation.noteCompaction())
    const watch = watches.senderOf(request)
    return watch ? watchStream(ctx, watch, request, next, watches.signal) : next()
  }, FIRST)

  ctx.on('agent/request-error', async ({ agent, failure, signal }, next) => {
    const watch = watches.find(agent)
    if (!watch) return next()
    const { interruption } = watch
    if (interruption?.code !== failure.code) {
      const action = await next()
      const halt = !action && !signal.aborted && safely(() => watch.conversation.failLastWord(), watch)
      if (halt) throw turnError(ctx, watch.withAdvice(halt))
      return action
    }
    const { retry } = interruption
    if (!retry || signal.aborted) return undefined
    // A steer would arrive only after the retry.
    safely(() => agent.session.append('user/message', noticeMessage(agent.session, retry), { surfaceOp: 'append' }))
    return { kind: 'retry' }
  }, FIRST)

  ctx.on('tools/pre-execute', (exec, next) => {
    const watch = watches.find(exec.agent)
    safely(() => watch?.noteTool(exec.name))
    const reason = safely(
      () => watch?.conversation.screens() && watch.conversation.screen(exec.callId, exec.name, argumentsOf(exec.arguments)),
      watch,
    )
    return reason ? Promise.resolve({ kind: 'deny', reason }) : next()
  }, FIRST)

  ctx.on('tools/result', (exec, result) => {
    const watch = watches.find(exec.agent)
    const parent = exec.parent ? exec.rootCallId : undefined
    safely(() => watch?.conversation.observe(exec.callId, parent, exec.name, argumentsOf(exec.arguments), toolResult(result)), watch)
  })

  /** @type {boolean | undefined} asked once, since looking up a missing service is slow */
  let oneShot
  /**
   * Added at the first step, when dsh's own listeners are all there, because a throw skips the later ones.
   * @type {unknown}
   */
  let hearStops
  const listenForStops = () =>
    ctx.on('agent/turn-stopping', async ({ agent, signal }) => {
      const watch = watches.find(agent)
      oneShot ??= isOneShot(ctx)
      const halt = watch && (await stop(ctx, agent, watch, [signal, watches.signal], oneShot).catch(reportFault))
      if (halt) throw turnError(ctx, watch.withAdvice(halt))
    })

  registerPersonEvents(ctx, watches)
}
