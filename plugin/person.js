/** What a person does that no step shows: `/goal`, and the time taken over an approval. */
import { safely } from './safety.js'

/**
 * @param {import('@deepseek-ai/cordis').Context} ctx
 * @param {import('./watches.js').Watches} watches
 */
export function registerPersonEvents(ctx, watches) {
  // These events belong to packages whose types we do not have.
  const on = /** @type {(name: string, listener: (event: any, next: () => Promise<unknown>) => unknown, options?: object) => unknown} */ (ctx.on.bind(ctx))
  on('goal/changed', ({ agent, change }) =>
    void safely(() => watches.find(agent)?.conversation.noteGoalChange(change.operation, ctx.get('agents')?.currentInitiator() === agent)),
  )
  on('approval/request', async ({ agent }, next) => {
    const asked = performance.now()
    try {
      return await next()
    } finally {
      safely(() => watches.find(agent)?.conversation.leaveOutWait(Math.round(performance.now() - asked)))
    }
  }, { prepend: true })
}
