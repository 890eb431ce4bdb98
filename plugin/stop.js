/** The end of a turn: doing what the supervisor says until it has no more to say. */
import { inBackground, RunningCall } from './side-call.js'
import { awaitsSubagents, isLoaded, isOvertaken, isPlanning, lastReplyId, noticeMessage } from './host.js'
import { safely } from './safety.js'

/**
 * @import { Context } from '@deepseek-ai/cordis'
 * @import { Agent } from '@deepseek-ai/dsh-agent'
 * @import { Instruction, Interruption } from '../native/index.cjs'
 * @import { Watch } from './watches.js'
 */

/**
 * @param {Context} ctx
 * @param {Agent} agent
 * @param {Watch} watch
 * @param {AbortSignal[]} signals any of which ends our part at once
 * @param {boolean} oneShot
 * @returns {Promise<Interruption | void>} the error to fail the turn with, if any
 */
export async function stop(ctx, agent, watch, signals, oneShot) {
  const { conversation } = watch
  // Checked after every wait: a steer after a cancel would start a new turn.
  const overtaken = () => signals.some(signal => isOvertaken(agent, signal))
  const planning = safely(() => isPlanning(ctx, agent)) ?? false

  for (let next; (next = conversation.stop(overtaken(), oneShot, planning, oneShot && awaitsSubagents(ctx))); ) {
    if ('notice' in next) return instruct(ctx, agent, watch, next)
    if ('code' in next) return next
    const call = next
    const replyId = lastReplyId(agent.session)
    const running = new RunningCall(ctx, call, watch.sessionId, signals)
    // Background work may outlive the agent, and on dsh 0.2 reading its inbox then throws.
    /** @param {number} durationMs */
    const conclude = durationMs => conversation.conclude(call, durationMs, replyId, call.blocks && overtaken())
    if (call.blocks) conclude(await running.done)
    else inBackground(running, conclude)
  }
}

/**
 * Puts an instruction in the inbox, and takes it back if it is still there after its moment: the
 * turn was cancelled or failed, another step came first, or we were unloaded.
 * @param {Context} ctx
 * @param {Agent} agent
 * @param {Watch} watch
 * @param {Instruction} instruction
 */
function instruct(ctx, agent, watch, { notice, newTurn }) {
  if (!isLoaded(ctx)) return
  const message = noticeMessage(agent.session, notice)
  const withdraw = ctx.effect(() => {
    const stopListening = ctx.on('agent/status', event => {
      if (event.agent === agent && event.status === 'idle') withdraw()
    })
    return () => {
      watch.withdraw = undefined
      stopListening()
      safely(() => agent.inbox.remove(message.id))
    }
  })
  watch.withdraw = withdraw
  // `followup` would queue it behind the user's next request, where it no longer applies.
  if (newTurn) agent.inbox.prepend('next-turn', message)
  else agent.steer(message)
}
