/** The second opinion that is open while a stream flows on. */

/**
 * @import { SideCall } from '../native/index.cjs'
 * @import { Watch } from './watches.js'
 * @typedef {(call: SideCall, dropped: AbortSignal) => Promise<unknown>} Ask
 */

export class OpenOpinion {
  #call
  #started = performance.now()
  #dropped = new AbortController()

  /** @param {SideCall} call */
  constructor(call) {
    this.#call = call
  }

  /**
   * Settles at the answer, the deadline or a drop.
   * @param {Ask} ask
   */
  run(ask) {
    return ask(this.#call, this.#dropped.signal)
  }

  drop() {
    this.#dropped.abort()
  }

  /**
   * Gives the supervisor whatever has come, and returns the error to cut the stream with, if any.
   * @param {Watch} watch
   */
  report({ conversation }) {
    return conversation.hear(this.#call, Math.round(performance.now() - this.#started))
  }
}
