/** Passing a model's stream through, showing it to the supervisor on the way. */
import { BATCH_UNITS, CALM_BATCH_UNITS } from './batches.js'
import { safely, reportFault } from './safety.js'

/**
 * @import { GenerateOptions, StreamChunk } from '@deepseek-ai/dsh-llm'
 * @import { Interruption } from '../native/index.cjs'
 * @import { Watch } from './watches.js'
 * @typedef {IteratorResult<StreamChunk, unknown>} Item
 */

/** @type {Item} */
const DONE = { done: true, value: undefined }

/**
 * @param {Watch} watch
 * @param {GenerateOptions} request
 * @param {() => AsyncIterable<StreamChunk>} send
 * @param {AbortSignal} unloaded once it aborts, nobody is left to follow up a cut or a rewritten finish
 * @returns {AsyncIterable<StreamChunk>}
 */
export function watchStream(watch, request, send, unloaded) {
  watch.interruption = undefined
  // A router or vision bridge may send this request on, and that copy must not be watched as well.
  watch.awaitsModel = false
  const plan = safely(() => watch.conversation.beginAttempt(request.provider, request.model), watch)
  if (plan === undefined) return send()
  if (typeof plan === 'object') return only(interrupt(watch, plan))
  return new Tap(watch, send()[Symbol.asyncIterator](), plan, unloaded)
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
export function interrupt(watch, interruption) {
  watch.interruption = interruption
  const { code, message } = interruption
  return { type: 'finish', reason: { kind: 'error', failure: { code, message } } }
}

/** An iterator by hand: an async generator would add three promises to every chunk. */
class Tap {
  #watch
  #source
  #showsDeltas
  #unloaded
  /** @type {'open' | 'finished' | 'cut'} */
  #state = 'open'
  #beganToolCall = false
  /** Deltas of one channel that the supervisor has yet to see. */
  #held = ''
  #batch = CALM_BATCH_UNITS
  /** @type {'reasoning' | 'text'} */
  #channel = 'reasoning'
  #streamed = { reasoning: '', text: '' }
  /** Closed blocks outrank deltas, as they do in dsh. */
  #closed = { reasoning: '', text: '' }

  /**
   * @param {Watch} watch
   * @param {AsyncIterator<StreamChunk>} source
   * @param {boolean} showsDeltas
   * @param {AbortSignal} unloaded
   */
  constructor(watch, source, showsDeltas, unloaded) {
    this.#watch = watch
    this.#source = source
    this.#showsDeltas = showsDeltas
    this.#unloaded = unloaded
  }

  [Symbol.asyncIterator]() {
    return this
  }

  /** @returns {Promise<Item>} */
  next() {
    return this.#state === 'cut' ? Promise.resolve(DONE) : this.#source.next().then(this.#pass)
  }

  /** @returns {Promise<Item>} */
  async return() {
    // Whoever leaves a stream unfinished may retry it.
    if (this.#state !== 'finished') this.#watch.awaitsModel = true
    // A cancel may leave it with no finish, and its detectors would stay until the agent's next request.
    if (this.#state === 'open') safely(() => this.#finish('aborted'), this.#watch)
    await this.#source.return?.()
    return DONE
  }

  /** @type {(item: Item) => Item | Promise<Item>} */
  #pass = item => {
    if (this.#watch.isFaulted) return item
    try {
      const cut = item.done ? null : this.#see(item.value)
      if (cut) return this.#cut(cut)
      if (item.done || item.value.type !== 'finish' || !this.#finish(item.value.reason.kind)) return item
      return { done: false, value: { ...item.value, reason: { kind: 'stop' } } }
    } catch (error) {
      reportFault(error, this.#watch)
      return item
    }
  }

  /** @param {StreamChunk} chunk */
  #see(chunk) {
    if (chunk.type === 'text-delta') return this.#hold('text', chunk.text)
    if (chunk.type === 'reasoning-delta') return this.#hold('reasoning', chunk.text)

    const cut = this.#flush()
    const block = chunk.type === 'block-end' ? chunk.block : undefined
    if (block?.type === 'text' || block?.type === 'reasoning') this.#closed[block.type] += block.text
    const blockType = chunk.type === 'block-start' ? chunk.blockType : block?.type
    if (!this.#beganToolCall && (blockType === 'tool-call' || chunk.type === 'tool-call-delta')) {
      this.#beganToolCall = true
      this.#watch.conversation.beginToolCall()
    }
    return cut
  }

  /**
   * @param {'reasoning' | 'text'} channel
   * @param {string} delta
   */
  #hold(channel, delta) {
    const cut = channel === this.#channel ? null : this.#flush()
    this.#channel = channel
    this.#held += delta
    return cut ?? (this.#held.length < this.#batch ? null : this.#flush())
  }

  #flush() {
    const held = this.#held
    if (held === '') return null
    this.#held = ''
    this.#streamed[this.#channel] += held
    if (!this.#showsDeltas || this.#unloaded.aborted) return null
    const seen = this.#watch.conversation.delta(this.#channel === 'reasoning', held)
    if (typeof seen === 'object') return seen
    this.#batch = seen ? BATCH_UNITS : CALM_BATCH_UNITS
    return null
  }

  /**
   * @param {Interruption} interruption
   * @returns {Promise<Item>}
   */
  async #cut(interruption) {
    this.#state = 'cut'
    await this.return().catch(reportFault)
    return { done: false, value: interrupt(this.#watch, interruption) }
  }

  /**
   * Whether dsh should see `stop` instead.
   * @param {string} kind
   */
  #finish(kind) {
    this.#state = 'finished'
    this.#watch.awaitsModel = kind === 'error' || kind === 'aborted'
    const text = this.#closed.text || this.#streamed.text
    const reasoning = this.#closed.reasoning || this.#streamed.reasoning
    return !this.#unloaded.aborted && this.#watch.conversation.endAttempt(text, reasoning, this.#beganToolCall, kind)
  }
}
