/** `dsh-backstop/core`: the detectors that the plugin runs, with default settings. `core.d.ts` documents them. */
import { requireAddon } from './addon.js'
import { argumentsOf } from './arguments.js'
import { Batch } from './batches.js'

/** @import * as Declared from '../core.js' */

const addon = requireAddon()

/** @implements {Declared.LoopDetector} */
export class LoopDetector {
  #detector
  #held = new Batch()

  /** @param {'reasoning' | 'text'} channel */
  constructor(channel) {
    this.#detector = new addon.LoopDetector(channel)
  }

  /** @param {string} delta */
  push(delta) {
    const text = typeof delta === 'string' ? delta : String(delta)
    const held = this.#held
    return held.hold(text) ? null : this.#detector.push(held.units, held.take(), text)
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
