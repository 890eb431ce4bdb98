/** Keeping the user's goal running when a capped turn's work goes on in a new turn. */
import { safely } from './safety.js'

/**
 * @import { Context } from '@deepseek-ai/cordis'
 * @import { Agent } from '@deepseek-ai/dsh-agent'
 * @import { UserMessage } from '@deepseek-ai/dsh-llm'
 */

/**
 * dsh disarms a goal when a turn ends as capped. This arms it again once `message` opens the next turn.
 * A goal that was not running, or that anyone has changed meanwhile, is left alone.
 * @param {Context} ctx
 * @param {Agent} agent
 * @param {UserMessage} message
 * @returns {(() => unknown) | undefined} stops waiting for that turn
 */
export function keepGoal(ctx, agent, message) {
  const goals = ctx.get('goals')
  const { id, revision, activation } = goals?.get(agent) ?? {}
  if (activation !== 'armed') return undefined
  const rearm = () => {
    const goal = goals.get(agent)
    const isUnchanged = goal?.id === id && goal.revision === revision
    // dsh refuses to resume a goal that has had its last round.
    if (isUnchanged && goal.activation !== 'armed' && goal.roundsStarted < goal.maxGoalRounds) goals.resume(agent, { id, revision })
  }
  // Outermost, since the step's start withdraws the message, and this listener with it.
  return ctx.on('agent/pre-step', ({ messages, signal }, next) => {
    if (!signal.aborted && messages.some(entering => entering.id === message.id)) safely(rearm)
    return next()
  }, { prepend: true })
}
