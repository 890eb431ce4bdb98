/** `dsh-backstop/core`: the detectors that the plugin runs, with default settings. `core.d.ts` documents them. */
import { requireAddon } from './addon.js'
import { argumentsOf } from './arguments.js'
import { Batch, CALM_BATCH_UNITS } from './batches.js'

/** @import * as Declared from '../core.js' */

const addon = requireAddon()

/** UTF-16 units by which a report may come late. Fewer would cost more calls into the addon. */
const MOST_LATE = 48

/** @implements {Declared.LoopDetector} */
export class LoopDetector {
  #detector
  #held = new Batch()
  #batch = MOST_LATE

  /** @param {'reasoning' | 'text'} channel */
  constructor(channel) {
    this.#detector = new addon.LoopDetector(channel)
  }

  /** @param {string} delta */
  push(delta) {
    const text = typeof delta === 'string' ? delta : String(delta)
    const held = this.#held
    if (held.hold(text, this.#batch)) return null
    const seen = this.#detector.push(held.units, held.take(), text)
    // Units that cannot lead to a report delay none, so they are held back as well.
    this.#batch = Math.min(MOST_LATE + (typeof seen === 'number' ? seen : 0), CALM_BATCH_UNITS)
    return typeof seen === 'number' ? null : seen
  }
}

/** @implements {Declared.StuckDetector} */
export class StuckDetector {
  #detector = new addon.StuckDetector()

  /** @param {Parameters<Declared.StuckDetector['record']>[0]} call */
  record({ step, tool, args, output, isError, exitCode }) {
    return this.#detector.record(step, tool, argumentsOf(args), { output, isError, exitCode: exitCode ?? undefined })
  }
}
