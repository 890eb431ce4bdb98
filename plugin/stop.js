/** The end of a turn: doing what the supervisor says until it has no more to say. */
import { setImmediate as nextTick } from 'node:timers/promises'
import { consult } from './consult.js'
import { isOneShot, isOvertaken, lastReplyId, noticeMessage } from './host.js'
import { reportFault } from './safety.js'

/**
 * @param {import('@deepseek-ai/cordis').Context} ctx
 * @param {import('@deepseek-ai/dsh-agent').Agent} agent
 * @param {import('./watches.js').Watch} watch
 * @param {AbortSignal[]} signals any of which ends our part at once
 */
export async function stop(ctx, agent, watch, signals) {
  const { conversation } = watch
  // Checked after every wait: a steer after a cancel would start a new turn.
  const overtaken = () => signals.some(signal => isOvertaken(agent, signal))
  const oneShot = isOneShot(ctx)

  for (let move; (move = conversation.stop(overtaken(), oneShot)); ) {
    if ('notice' in move) {
      const message = noticeMessage(agent.session, move.notice)
      watch.instructionId = message.id
      // `followup` would queue it behind the user's next request, where it no longer applies.
      return move.newTurn ? agent.inbox.prepend('next-turn', message) : agent.steer(message)
    }
    const consultation = move
    const replyId = lastReplyId(agent.session)
    const hear = async () => {
      const started = performance.now()
      await consult(ctx, consultation, signals)
      // Background work may outlive the agent, and on dsh 0.2 reading its inbox then throws.
      conversation.conclude(consultation, Math.round(performance.now() - started), replyId, consultation.blocks && overtaken())
    }
    if (consultation.blocks) await hear()
    else nextTick().then(hear).catch(reportFault)
  }
}

/**
 * Takes back an instruction that is still in the inbox after its moment: the turn was cancelled or
 * failed, or another step came first.
 * @param {import('@deepseek-ai/dsh-agent').Agent} agent
 * @param {import('./watches.js').Watch} watch
 */
export function withdraw(agent, watch) {
  const { instructionId } = watch
  watch.instructionId = undefined
  if (instructionId) agent.inbox.remove(instructionId)
}
