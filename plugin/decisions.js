/** Telling other plugins of each decision, and the supervisor of how each turn ended. */
import { isLoaded } from './host.js'
import { safely, warn } from './safety.js'
import { summariser } from './summary.js'

/**
 * @param {import('@deepseek-ai/cordis').Context} ctx
 * @param {import('../native/index.cjs').Backstop} backstop
 * @param {import('./watches.js').Watches} watches
 */
export function registerDecisions(ctx, backstop, watches) {
  const followTurn = turnFollower(ctx, watches)
  const summariseAtEnd = summariser(ctx, watches)
  /** Listeners run after the hook that decided, and nothing waits for them. */
  const announce = (/** @type {string} */ json) =>
    void Promise.resolve()
      .then(() => {
        const decision = JSON.parse(json)
        safely(() => followTurn(decision.session))
        safely(() => summariseAtEnd(decision.ancestors?.at(-1) ?? decision.session))
        return ctx.parallel('backstop/decision', decision)
      })
      .catch(error => safely(() => warn(`a listener of backstop/decision failed: ${error.errors?.[0] ?? error}`)))

  ctx.effect(() => {
    safely(() => backstop.listen(announce))
    return () => safely(() => backstop.listen())
  })
}

/**
 * On dsh 0.1 every chunk of a stream is a session event, and one listener adds a tenth to a long stream.
 * So there is one only while some supervisor wants to know how its turn ends.
 * @param {import('@deepseek-ai/cordis').Context} ctx
 * @param {import('./watches.js').Watches} watches
 * @returns {(sessionId: import('@deepseek-ai/dsh-session').SessionId) => void} to call after each decision
 */
function turnFollower(ctx, watches) {
  /** @type {Set<string>} */
  const waiting = new Set()
  /** @type {(() => unknown) | undefined} */
  let stopListening

  /** @type {ReturnType<typeof turnFollower>} */
  const update = sessionId => {
    if (!isLoaded(ctx)) return
    if (watches.named(sessionId)?.conversation.awaitsTurnEnd()) waiting.add(sessionId)
    else waiting.delete(sessionId)
    if (waiting.size > 0) stopListening ??= listen()
    else stopListening = void stopListening?.()
  }
  const listen = () =>
    ctx.on('session/event', ({ id }, event) => {
      if (event.type !== 'turn/end' || !waiting.has(id)) return
      const { reason } = event.data
      safely(() => watches.named(id)?.conversation.endTurn(reason.kind, reason.kind === 'aborted' ? reason.reason?.kind : undefined))
      safely(() => update(id))
    })
  return update
}
