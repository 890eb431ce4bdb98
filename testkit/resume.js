// A dsh plugin that stands in for the headless runner of dsh 0.1, which cannot resume: it loads a conversation and plays one more turn.
import { message } from './script.js'

export const inject = ['agents', 'sessions', 'sessionPersistence', 'agentDefaultModel']

async function resume(ctx, { id, task }) {
  await ctx.get('loader').await()
  const { provider, model } = ctx.agentDefaultModel.currentSelection()
  const { agent } = await ctx.agents.resume({ resumeSessionId: id, agentOptions: { provider, model } })
  agent.followup(message(task))
  await agent.whenIdle()
  await ctx.sessions.flush(agent.session)
}

export function apply(ctx, config) {
  const exit = ctx.get('appExit')
  resume(ctx, config).then(
    () => exit(0),
    error => {
      console.error(error)
      exit(1)
    },
  )
}
