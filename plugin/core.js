/** `dsh-backstop/core`: the detectors that the plugin runs, with default settings. */
import { requireAddon } from './addon.js'
import { BATCH_UNITS, argumentsOf } from './crossing.js'

/** @import { Loop, Stuck } from '../native/index.cjs' */

const addon = requireAddon()

/** Finds repetition in one channel of one stream. */
export class LoopDetector {
  #detector
  #held = ''

  /** @param {'reasoning' | 'text'} channel */
  constructor(channel) {
    this.#detector = new addon.LoopDetector(channel)
  }

  /**
   * May hold back up to 64 UTF-16 units before it looks.
   * @param {string} delta
   * @returns {Loop | null}
   */
  push(delta) {
    const text = this.#held + delta
    if (text.length < BATCH_UNITS) {
      this.#held = text
      return null
    }
    this.#held = ''
    return this.#detector.push(text)
  }
}

/** Finds tool calls that do not converge. It starts afresh after each report. */
export class StuckDetector {
  #detector = new addon.StuckDetector()

  /**
   * Calls with one `step` ran in parallel.
   * @param {{ step: number, tool: string, args: unknown, output: string, isError: boolean, exitCode?: number | null }} call
   * @returns {Stuck | null}
   */
  record({ step, tool, args, output, isError, exitCode }) {
    return this.#detector.record(step, tool, argumentsOf(args), { output, isError, exitCode: exitCode ?? undefined })
  }
}
