/** Running and timing every side call, through dsh's `llm` service. */
import { setImmediate as nextTick, setTimeout as sleep } from 'node:timers/promises'
import { promptMessage, sideSessionId } from './host.js'
import { reportFault, safely } from './safety.js'

/**
 * @import { Context } from '@deepseek-ai/cordis'
 * @import { GenerateOptions, LlmResolvedModelInfo, ReasoningEffortId } from '@deepseek-ai/dsh-llm'
 * @import { Answer, Prompt, Route, SideCall } from '../native/index.cjs'
 */

/**
 * A side call under way. Its caller awaits `done`, or goes on beside it and may `stop` it, or leaves it to
 * `inBackground`. It ends at its deadline or a cancel even if the adapter ignores its signal.
 */
export class RunningCall {
  /**
   * Gives the milliseconds that it took.
   * @type {Promise<number>}
   */
  done
  call
  #started = performance.now()
  #ended = new AbortController()
  /**
   * What has come of the model call that is open.
   * @type {Answer | undefined}
   */
  #answer
  /** @type {NodeJS.Timeout | undefined} */
  #silence

  /**
   * @param {Context} ctx
   * @param {SideCall} call
   * @param {string} about the id of the conversation that it is for
   * @param {AbortSignal[]} signals any of which cancels it
   */
  constructor(ctx, call, about, signals) {
    this.call = call
    this.done = this.#run(ctx, about, signals).then(() => this.stop())
    // A fault may keep the caller from ever looking at it, and a floating rejection would exit dsh.
    this.done.catch(reportFault)
  }

  /** Ends it with what has come so far, and gives the milliseconds that it took. */
  stop = () => {
    this.#ended.abort()
    this.#handOver()
    return Math.round(performance.now() - this.#started)
  }

  #handOver() {
    const answer = this.#answer
    this.#answer = undefined
    if (answer) this.call.read(answer)
  }

  /** @type {(ctx: Context, about: string, signals: AbortSignal[]) => Promise<void>} */
  async #run(ctx, about, signals) {
    const [{ route, timeoutMs }, llm] = [this.call, ctx.get('llm')]
    if (!route || !llm || signals.some(signal => signal.aborted)) return
    const ended = new Promise(resolve => this.#ended.signal.addEventListener('abort', resolve))
    const cancel = () => this.#ended.abort()
    for (const signal of signals) signal.addEventListener('abort', cancel)
    const deadline = setTimeout(this.#timeOut, timeoutMs)
    this.#expectOutput()
    try {
      await Promise.race([this.#makeCalls(llm, route, about), ended])
    } finally {
      clearTimeout(deadline)
      clearTimeout(this.#silence)
      for (const signal of signals) signal.removeEventListener('abort', cancel)
    }
  }

  #timeOut = () =>
    void safely(() => {
      this.stop()
      this.call.timeOut()
    })

  #expectOutput() {
    clearTimeout(this.#silence)
    this.#silence = setTimeout(this.#timeOut, this.call.silenceMs)
  }

  /** @type {(llm: Context['llm'], route: Route, about: string) => Promise<void>} */
  async #makeCalls(llm, route, about) {
    const { signal } = this.#ended
    // The turn goes on first, if it does not wait for this.
    if (!this.call.blocks) await nextTick()
    /** @type {LlmResolvedModelInfo | undefined} */
    const info = await llm.resolveModelInfo(route.provider, route.model, signal).catch(() => undefined)
    const efforts = info?.reasoning?.efforts.map(({ id }) => id) ?? []
    /** @type {Prompt | null} */
    let prompt
    while (!signal.aborted && (prompt = this.call.nextPrompt(efforts, info?.defaultMaxTokens))) {
      /** @type {GenerateOptions} */
      const options = { ...route, sessionId: sideSessionId(about), system: prompt.system, messages: [promptMessage(prompt.message)], maxTokens: prompt.maxTokens, signal }
      if (prompt.effort) options.reasoningEffort = /** @type {ReasoningEffortId} */ (prompt.effort)
      this.#answer = { text: '', reasoning: '', finish: 'aborted', inputTokens: 0, outputTokens: 0 }
      await gather(llm, options, this.#answer, () => this.#expectOutput())
      this.#handOver()
      const { pauseMs } = this.call
      if (pauseMs > 0) await sleep(pauseMs, undefined, { signal }).catch(() => undefined)
    }
  }
}

/** @type {Set<() => void>} */
const unfinished = new Set()
const cutShort = () => unfinished.forEach(conclude => safely(conclude))

/**
 * For a call that no turn waits for. One that the process does not live to finish is still concluded.
 * @param {RunningCall} running
 * @param {(durationMs: number) => void} conclude
 */
export function inBackground(running, conclude) {
  const concludeNow = () => conclude(running.stop())
  // Ahead of the listener that waits for the audit file.
  if (unfinished.size === 0) process.prependListener('exit', cutShort)
  unfinished.add(concludeNow)
  const forget = () => {
    unfinished.delete(concludeNow)
    if (unfinished.size === 0) process.off('exit', cutShort)
  }
  running.done.finally(forget).then(conclude).catch(reportFault)
}

/**
 * Fills `answer` delta by delta, since a stream that breaks or times out closes no block.
 * @param {Context['llm']} llm
 * @param {GenerateOptions} options
 * @param {Answer} answer
 * @param {() => void} onOutput
 */
async function gather(llm, options, answer, onOutput) {
  try {
    for await (const chunk of llm.stream(options)) {
      if (options.signal?.aborted) return
      onOutput()
      if (chunk.type === 'text-delta') answer.text += chunk.text
      else if (chunk.type === 'reasoning-delta') answer.reasoning += chunk.text
      else if (chunk.type === 'block-end' && chunk.block.type === 'text') answer.text ||= chunk.block.text
      else if (chunk.type === 'usage') {
        const { inputTokens, cacheReadTokens = 0, cacheWriteTokens = 0, outputTokens } = chunk.usage
        answer.inputTokens = inputTokens + cacheReadTokens + cacheWriteTokens
        answer.cachedTokens = cacheReadTokens
        answer.outputTokens = outputTokens
      } else if (chunk.type === 'finish') {
        answer.finish = chunk.reason.kind
        if ('failure' in chunk.reason) answer.failure = chunk.reason.failure
        return
      }
    }
    answer.finish = 'error'
  } catch (error) {
    if (options.signal?.aborted) return
    answer.finish = 'error'
    answer.failure = { code: 'UNKNOWN', message: String(error) }
  }
}
