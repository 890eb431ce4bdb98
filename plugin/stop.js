/** The end of a turn: doing what the supervisor says until it has no more to say. */
import { setImmediate as nextTick } from 'node:timers/promises'
import { consult } from './consult.js'
import { isOneShot, isOvertaken, lastReplyId, noticeMessage } from './host.js'
import { reportFault } from './safety.js'

/**
 * @param {import('@deepseek-ai/cordis').Context} ctx
 * @param {import('@deepseek-ai/dsh-agent').Agent} agent
 * @param {import('../native/index.cjs').Conversation} conversation
 * @param {AbortSignal[]} signals any of which ends our part at once
 */
export async function stop(ctx, agent, conversation, signals) {
  // Checked after every wait: a steer after a cancel would start a new turn.
  const overtaken = () => signals.some(signal => isOvertaken(agent, signal))
  const oneShot = isOneShot(ctx)

  for (let move; (move = conversation.stop(overtaken(), oneShot)); ) {
    if ('notice' in move) {
      const message = noticeMessage(agent.session, move.notice)
      return move.newTurn ? agent.followup(message) : agent.steer(message)
    }
    const consultation = move
    const replyId = lastReplyId(agent.session)
    const hear = async () => {
      const started = performance.now()
      await consult(ctx, consultation, signals)
      conversation.conclude(consultation, Math.round(performance.now() - started), replyId, overtaken())
    }
    if (consultation.blocks) await hear()
    else nextTick().then(hear).catch(reportFault)
  }
}
