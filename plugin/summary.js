/** The line that ends a headless run in which Backstop stepped in. */
import { headlessRun, isLoaded } from './host.js'
import { safely, warn } from './safety.js'

/**
 * @param {import('@deepseek-ai/cordis').Context} ctx
 * @param {import('./watches.js').Watches} watches
 * @returns {(sessionId: import('@deepseek-ai/dsh-session').SessionId) => void} to call after each decision, with the conversation at the top
 */
export function summariser(ctx, watches) {
  let isArranged = false
  return sessionId => {
    const conversation = !isArranged && isLoaded(ctx) && headlessRun(ctx) && watches.named(sessionId)?.conversation
    if (!conversation) return
    isArranged = true
    const print = () => {
      process.off('exit', print)
      const summary = safely(() => conversation.takeSummary())
      if (summary) warn(summary)
    }
    process.on('exit', print)
    ctx.effect(() => print)
  }
}
