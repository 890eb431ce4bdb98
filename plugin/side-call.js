/** Making a side call's model calls through dsh's `llm` service, within its deadline. */
import { promptMessage, sideSessionId } from './host.js'

/**
 * @import { Context } from '@deepseek-ai/cordis'
 * @import { GenerateOptions, LlmResolvedModelInfo, ReasoningEffortId } from '@deepseek-ai/dsh-llm'
 * @import { Answer, SideCall } from '../native/index.cjs'
 */

/**
 * Gives the milliseconds that it took. Returns at the deadline or a cancel even if the adapter ignores its signal.
 * @param {Context} ctx
 * @param {SideCall} call
 * @param {string} about the id of the conversation that it is for
 * @param {AbortSignal[]} signals
 */
export async function runSideCall(ctx, call, about, signals) {
  const started = performance.now()
  await makeCalls(ctx, call, about, signals)
  return Math.round(performance.now() - started)
}

/** @type {(...args: Parameters<typeof runSideCall>) => Promise<void>} */
async function makeCalls(ctx, call, about, signals) {
  const { route } = call
  if (!route || signals.some(signal => signal.aborted)) return
  const llm = ctx.get('llm')
  if (!llm) return

  const deadline = new AbortController()
  const { signal } = deadline
  const abort = () => deadline.abort()
  /** @type {Promise<undefined>} */
  const ended = new Promise(resolve => signal.addEventListener('abort', () => resolve(undefined)))
  const timer = setTimeout(abort, call.timeoutMs)
  for (const source of signals) source.addEventListener('abort', abort)
  try {
    /** @type {LlmResolvedModelInfo | undefined} */
    const info = await Promise.race([llm.resolveModelInfo(route.provider, route.model, signal).catch(() => undefined), ended])
    const efforts = info?.reasoning?.efforts.map(({ id }) => id) ?? []
    for (let prompt; !signal.aborted && (prompt = call.nextPrompt(efforts, info?.defaultMaxTokens)); ) {
      /** @type {GenerateOptions} */
      const options = { ...route, sessionId: sideSessionId(about), system: prompt.system, messages: [promptMessage(prompt.message)], maxTokens: prompt.maxTokens, signal }
      if (prompt.effort) options.reasoningEffort = /** @type {ReasoningEffortId} */ (prompt.effort)
      /** @type {Answer} */
      const answer = { text: '', reasoning: '', finish: 'aborted', inputTokens: 0, outputTokens: 0 }
      await Promise.race([gather(llm, options, answer), ended])
      call.read(answer)
    }
  } finally {
    clearTimeout(timer)
    for (const source of signals) source.removeEventListener('abort', abort)
  }
}

/**
 * Fills `answer` delta by delta, since a stream that breaks or times out closes no block.
 * @param {Context['llm']} llm
 * @param {GenerateOptions} options
 * @param {Answer} answer
 */
async function gather(llm, options, answer) {
  try {
    for await (const chunk of llm.stream(options)) {
      if (options.signal?.aborted) return
      if (chunk.type === 'text-delta') answer.text += chunk.text
      else if (chunk.type === 'reasoning-delta') answer.reasoning += chunk.text
      else if (chunk.type === 'block-end' && chunk.block.type === 'text') answer.text ||= chunk.block.text
      else if (chunk.type === 'usage') {
        const { inputTokens, cacheReadTokens = 0, cacheWriteTokens = 0, outputTokens } = chunk.usage
        answer.inputTokens = inputTokens + cacheReadTokens + cacheWriteTokens
        answer.outputTokens = outputTokens
      } else if (chunk.type === 'finish') {
        answer.finish = chunk.reason.kind
        if ('failure' in chunk.reason) answer.failure = chunk.reason.failure
        return
      }
    }
    answer.finish = 'error'
  } catch (error) {
    answer.finish = 'error'
    answer.failure = { code: 'UNKNOWN', message: String(error) }
  }
}
