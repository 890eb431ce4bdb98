/** Passing a model's stream through, showing it to the supervisor on the way. */
import { setImmediate as nextTick } from 'node:timers/promises'
import { Batch } from './batches.js'
import { safely, reportFault } from './safety.js'
import { RunningCall } from './side-call.js'

/**
 * @import { Context } from '@deepseek-ai/cordis'
 * @import { GenerateOptions, ProviderRequestId, StreamChunk } from '@deepseek-ai/dsh-llm'
 * @import { Interruption, SideCall } from '../native/index.cjs'
 * @import { Watch } from './watches.js'
 * @typedef {(call: SideCall) => RunningCall} Ask
 * @typedef {IteratorResult<StreamChunk, unknown>} Item
 */

/** @type {Item} */
const DONE = { done: true, value: undefined }
/** @type {StreamChunk} */
const STOP = { type: 'finish', reason: { kind: 'stop' } }
/** The channels, as the addon numbers them. */
const [REASONING, TEXT, ARGUMENTS] = /** @type {const} */ ([0, 1, 2])

/**
 * @param {Context} ctx
 * @param {Watch} watch
 * @param {GenerateOptions} request
 * @param {() => AsyncIterable<StreamChunk>} send
 * @param {AbortSignal} unloaded once it aborts, nobody is left to follow up a cut or a rewritten finish
 * @returns {AsyncIterable<StreamChunk>}
 */
export function watchStream(ctx, watch, request, send, unloaded) {
  watch.interruption = undefined
  // A router or vision bridge may send this request on, and that copy must not be watched as well.
  watch.awaitsModel = false
  const plan = safely(() => watch.conversation.beginAttempt(request.provider, request.model), watch)
  if (plan === undefined) return send()
  if (typeof plan === 'object') return only(interrupt(watch, plan))
  const signals = request.signal ? [request.signal, unloaded] : [unloaded]
  /** @type {Ask} */
  const ask = call => new RunningCall(ctx, call, watch.sessionId, signals)
  return new Tap(watch, send()[Symbol.asyncIterator](), plan && ask, request.signal, unloaded)
}

/** @param {StreamChunk} chunk */
async function* only(chunk) {
  yield chunk
}

/**
 * An error finish keeps the attempt out of the model's history.
 * @param {Watch} watch
 * @param {Interruption} interruption
 * @returns {StreamChunk}
 */
function interrupt(watch, interruption) {
  watch.interruption = interruption
  const { mark, code, message } = watch.withAdvice(interruption)
  const requestId = /** @type {ProviderRequestId} */ (mark)
  return { type: 'finish', reason: { kind: 'error', failure: { code, message, requestId } } }
}

/** An iterator by hand: an async generator would add three promises to every chunk. */
class Tap {
  /** Never used. If a collection finds no tap alive, V8 drops the compiled code of this class, and the next stream starts slowly. */
  static kept = Reflect.construct(Tap, [])

  #watch
  #source
  #ask
  #cancelled
  #unloaded
  /** @type {'open' | 'finished' | 'cut'} */
  #state = 'open'
  #beganToolCall = false
  /** Deltas of one channel, and of one call, that the supervisor has yet to see. */
  #held = new Batch()
  /** @type {0 | 1 | 2} */
  #channel = REASONING
  /** @type {{ index?: number, name?: string }} */
  #call = {}
  /**
   * The deltas of the reasoning and of the text, by channel.
   * @type {string[][]}
   */
  #streamed = [[], []]
  /** Closed blocks outrank deltas, as they do in dsh. */
  #closed = { reasoning: '', text: '' }
  /** @type {RunningCall | undefined} */
  #opinion
  /**
   * The finish that the reader gets next, after a cut.
   * @type {Item | undefined}
   */
  #lastItem
  /**
   * Answers the reader's latest `next`, if that was made while an opinion was open and still waits.
   * @type {((item: Item) => void) | undefined}
   */
  #answerReader

  /**
   * @param {Watch} watch
   * @param {AsyncIterator<StreamChunk>} source
   * @param {Ask | false} ask false if the supervisor does not want the deltas
   * @param {AbortSignal | undefined} cancelled
   * @param {AbortSignal} unloaded
   */
  constructor(watch, source, ask, cancelled, unloaded) {
    this.#watch = watch
    this.#source = source
    this.#ask = ask
    this.#cancelled = cancelled
    this.#unloaded = unloaded
  }

  [Symbol.asyncIterator]() {
    return this
  }

  /** @returns {Promise<Item>} */
  next() {
    if (this.#state === 'cut') return Promise.resolve(this.#takeLastItem())
    if (!this.#opinion) return this.#source.next().then(this.#pass)
    // The opinion may cut a stream that has stalled.
    return new Promise((resolve, reject) => {
      this.#answerReader = resolve
      this.#source.next().then(
        item => {
          this.#answerReader = undefined
          if (this.#state !== 'cut') resolve(this.#pass(item))
        },
        error => {
          this.#answerReader = undefined
          this.#leave()
          reject(error)
        },
      )
    })
  }

  /** @returns {Promise<Item>} */
  async return() {
    // A cut has closed the source, and a stalled one would keep the reader waiting here.
    if (this.#state === 'cut') return DONE
    this.#leave()
    await this.#source.return?.()
    return DONE
  }

  /** Whoever leaves a stream unfinished may retry it. Its detectors and its opinion must not stay. */
  #leave() {
    if (this.#state === 'open') safely(() => this.#finish('aborted'), this.#watch)
  }

  /** @type {(item: Item) => Item | Promise<Item>} */
  #pass = item => {
    if (this.#watch.isFaulted) return (this.#dropOpinion(), item)
    try {
      if (item.done) return (this.#leave(), item)
      const chunk = item.value
      const cut = this.#see(chunk)
      if (cut) return this.#cut(cut).then(this.#takeLastItem)
      const rewrite = chunk.type === 'finish' && this.#finish(chunk.reason.kind)
      if (rewrite) return { done: false, value: { ...chunk, ...(rewrite === true ? STOP : interrupt(this.#watch, rewrite)) } }
      // Chunks that are already there come in promise jobs, which would keep the opinion's request and answer from moving.
      return this.#opinion && this.#held.count === 0 && chunk.type !== 'block-end' && chunk.type !== 'finish' ? nextTick(item) : item
    } catch (error) {
      reportFault(error, this.#watch)
      this.#dropOpinion()
      return item
    }
  }

  /** @param {StreamChunk} chunk */
  #see(chunk) {
    if (chunk.type === 'text-delta') return this.#hold(TEXT, chunk.text)
    if (chunk.type === 'reasoning-delta') return this.#hold(REASONING, chunk.text)
    if (chunk.type === 'tool-call-delta') return this.#selectCall(chunk) ?? this.#hold(ARGUMENTS, chunk.argumentsDelta ?? '')

    if (chunk.type === 'usage') this.#watch.conversation.addTokens(chunk.usage.inputTokens + (chunk.usage.cacheWriteTokens ?? 0) + chunk.usage.outputTokens)
    const block = chunk.type === 'block-end' ? chunk.block : undefined
    if (block?.type === 'text' || block?.type === 'reasoning') this.#closed[block.type] += block.text
    this.#beganToolCall ||= (chunk.type === 'block-start' ? chunk.blockType : block?.type) === 'tool-call'
    return this.#flush()
  }

  /** @param {{ index: number, name?: string }} delta */
  #selectCall({ index, name }) {
    if (index === this.#call.index && (!name || name === this.#call.name)) return null
    const cut = this.#flush()
    this.#beganToolCall = true
    this.#call = { index, name }
    if (name) this.#watch.noteTool(name)
    if (this.#ask) this.#watch.conversation.selectCall(index, name ?? '')
    return cut
  }

  /**
   * @param {0 | 1 | 2} channel
   * @param {string} delta
   */
  #hold(channel, delta) {
    const cut = channel === this.#channel ? null : this.#flush()
    this.#channel = channel
    if (channel !== ARGUMENTS) this.#streamed[channel].push(delta)
    return cut ?? (this.#held.hold(delta) ? null : this.#flush(delta))
  }

  /** Shows the supervisor what is held, and then `delta`. */
  #flush(delta = '') {
    if (!this.#ask || this.#unloaded.aborted) return (this.#held.take(), null)
    const seen = this.#held.send(this.#watch.conversation, this.#channel, delta)
    if (!seen || 'code' in seen) return seen
    this.#awaitOpinion(this.#ask, seen).catch(error => reportFault(error, this.#watch))
    return null
  }

  /**
   * Runs beside the stream, which does not wait for it.
   * @param {Ask} ask
   * @param {SideCall} call
   */
  async #awaitOpinion(ask, call) {
    const opinion = (this.#opinion = ask(call))
    await opinion.done
    // After a cancel, the end of the stream records it.
    if (this.#opinion !== opinion || this.#cancelled?.aborted || this.#unloaded.aborted || this.#watch.isFaulted) return
    const cut = this.#hearOpinion()
    if (!cut) return
    const closed = this.#cut(cut)
    this.#answerReader?.(this.#takeLastItem())
    await closed
  }

  #hearOpinion() {
    const opinion = this.#opinion
    this.#opinion = undefined
    return opinion && this.#watch.conversation.hear(opinion.call, opinion.stop())
  }

  #dropOpinion() {
    safely(() => this.#opinion?.stop())
    this.#opinion = undefined
  }

  /**
   * Settles once the source is closed. A source that has stalled closes at its next chunk.
   * @param {Interruption} interruption
   */
  async #cut(interruption) {
    this.#state = 'cut'
    // An opinion that is still open has cost something too.
    safely(() => this.#hearOpinion(), this.#watch)
    this.#watch.awaitsModel = true
    this.#lastItem = { done: false, value: interrupt(this.#watch, interruption) }
    await this.#source.return?.().catch(reportFault)
  }

  #takeLastItem = () => {
    const item = this.#lastItem ?? DONE
    this.#lastItem = undefined
    return item
  }

  /**
   * Gives the error that dsh should see instead, or else whether it should see `stop`.
   * @param {string} kind
   */
  #finish(kind) {
    this.#state = 'finished'
    this.#watch.awaitsModel = kind === 'error' || kind === 'aborted'
    if (this.#unloaded.aborted) return false
    const text = this.#closed.text || this.#streamed[TEXT].join('')
    const reasoning = this.#closed.reasoning || this.#streamed[REASONING].join('')
    const rewrite = this.#watch.conversation.endAttempt(text, reasoning, this.#beganToolCall, kind)
    this.#watch.awaitsModel ||= typeof rewrite === 'object'
    // The attempt is over, so this only records the opinion that it did not wait for.
    this.#hearOpinion()
    return rewrite
  }
}
