/** The start of a step: the messages that the supervisor adds to it, after a review if it waits for one. */
import { inbound, noticeMessage } from './host.js'
import { reportFault } from './safety.js'
import { inBackground, RunningCall } from './side-call.js'

/**
 * @import { Context } from '@deepseek-ai/cordis'
 * @import { Agent } from '@deepseek-ai/dsh-agent'
 * @import { UserMessage } from '@deepseek-ai/dsh-llm'
 * @import { Watch } from './watches.js'
 */

/**
 * Gives a promise only if a model has to be asked first.
 * @param {Context} ctx
 * @param {Watch} watch
 * @param {{ agent: Agent, messages: readonly UserMessage[], turn: number, step: number, signal: AbortSignal }} step
 * @param {AbortSignal[]} signals any of which ends our part at once
 * @returns {UserMessage[] | Promise<UserMessage[] | undefined>}
 */
export function beginStep(ctx, watch, { agent, messages, turn, step, signal }, signals) {
  const { conversation } = watch
  watch.withdraw?.()
  // Pruning makes no model call, so only this count tells of it.
  const rewrites = agent.session.surface?.replaceGeneration
  if (rewrites !== watch.rewrites) conversation.noteCompaction()
  watch.rewrites = rewrites

  const review = conversation.beginStep(turn, step, messages.map(inbound))
  const ours = () => conversation.takeNotices().map(notice => noticeMessage(agent.session, notice))
  if (!review) return ours()
  const running = new RunningCall(ctx, review, watch.sessionId, signals)
  /** @param {number} durationMs */
  const conclude = durationMs => conversation.conclude(review, durationMs, undefined, signals.some(each => each.aborted))
  const afterWait = () => {
    // dsh drops the messages of a step that is cancelled before it begins. These then wait for the next turn.
    if (signal.aborted) for (const message of messages.toReversed()) agent.inbox.prepend('next-step', message)
    return ours()
  }
  if (review.blocks) return running.done.then(conclude).then(afterWait).catch(error => void reportFault(error, watch))
  inBackground(running, conclude)
  return ours()
}
