/** The start of a step: the message that the supervisor adds to it, after a side call if it wants one. */
import { inbound, noticeMessage } from './host.js'
import { reportFault } from './safety.js'
import { inBackground, RunningCall } from './side-call.js'
import { interrupt } from './stream.js'

/**
 * @import { Context } from '@deepseek-ai/cordis'
 * @import { Agent } from '@deepseek-ai/dsh-agent'
 * @import { GenerateOptions, UserMessage } from '@deepseek-ai/dsh-llm'
 * @import { Interruption, SideCall, StepMessage } from '../native/index.cjs'
 * @import { Watch } from './watches.js'
 */

/**
 * Gives a promise only if a model has to be asked first.
 * @param {Context} ctx
 * @param {Watch} watch
 * @param {{ agent: Agent, messages: readonly UserMessage[], turn: number, step: number }} step
 * @param {AbortSignal[]} signals any of which ends our part at once
 * @returns {UserMessage | undefined | Promise<UserMessage | undefined>}
 */
export function beginStep(ctx, watch, { agent, messages, turn, step }, signals) {
  const { conversation } = watch
  watch.withdraw?.()
  watch.lastWord = undefined
  // Pruning makes no model call, so only this count tells of it.
  const rewrites = agent.session.surface?.replaceGeneration
  if (rewrites !== watch.rewrites) conversation.noteCompaction()
  watch.rewrites = rewrites

  /** @type {(start: StepMessage | SideCall | null) => ReturnType<typeof beginStep>} */
  const follow = start => {
    if (!start) return undefined
    if ('notice' in start) {
      watch.lastWord = start.lastWord
      return noticeMessage(agent.session, start.notice)
    }
    const running = new RunningCall(ctx, start, watch.sessionId, signals)
    /** @param {number} durationMs */
    const conclude = durationMs => conversation.conclude(start, durationMs, undefined, signals.some(signal => signal.aborted))
    if (!start.blocks) return void inBackground(running, conclude)
    return running.done.then(conclude).then(() => follow(conversation.lastWord())).catch(error => void reportFault(error, watch))
  }
  return follow(conversation.beginStep(turn, step, messages.map(inbound)))
}

/**
 * A request is frozen, so a copy is sent in its place. Some providers refuse a history of tool calls
 * without the tools, and the user is then still told why the turn ends.
 * @param {Context} ctx
 * @param {Watch} watch
 * @param {GenerateOptions & { toolHistory?: unknown }} request dsh 0.2 would declare the tools again from their history
 * @param {Interruption} error
 */
export async function* streamWithoutTools(ctx, watch, { tools: _tools, toolHistory: _history, ...request }, error) {
  for await (const chunk of ctx.get('llm')?.stream(request) ?? []) {
    yield chunk.type === 'finish' && chunk.reason.kind === 'error' ? interrupt(watch, error) : chunk
  }
}
