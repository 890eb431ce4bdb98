/** Telling other plugins of each decision, and the supervisor of how each turn ended. */
import { safely, warn } from './safety.js'

/**
 * @param {import('@deepseek-ai/cordis').Context} ctx
 * @param {import('../native/index.cjs').Backstop} backstop
 * @param {import('./watches.js').Watches} watches
 */
export function registerDecisions(ctx, backstop, watches) {
  /** Listeners run after the hook that decided, and nothing waits for them. */
  const announce = (/** @type {string} */ json) =>
    void Promise.resolve()
      .then(() => ctx.parallel('backstop/decision', JSON.parse(json)))
      .catch(error => safely(() => warn(`a listener of backstop/decision failed: ${error.errors?.[0] ?? error}`)))

  ctx.effect(() => {
    safely(() => backstop.listen(announce))
    return () => safely(() => backstop.listen())
  })

  ctx.on('session/event', (session, event) => {
    if (event.type !== 'turn/end') return
    safely(() => {
      const { reason } = event.data
      const watch = watches.named(session.id)
      watch?.conversation.endTurn(reason.kind, reason.kind === 'aborted' ? reason.reason?.kind : undefined)
    })
  })
}
