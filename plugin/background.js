/** The side calls that no turn waits for. One that the process does not live to finish is still recorded. */
import { reportFault, safely } from './safety.js'

/** @type {Set<() => void>} */
const unfinished = new Set()

const cutShort = () => unfinished.forEach(conclude => safely(conclude))

/**
 * @param {() => Promise<number>} run makes the call, and gives the milliseconds that it took
 * @param {(durationMs: number) => void} conclude records it as it stands
 */
export function inBackground(run, conclude) {
  const started = performance.now()
  const concludeNow = () => conclude(Math.round(performance.now() - started))
  // Ahead of the listener that waits for the audit file.
  if (unfinished.size === 0) process.prependListener('exit', cutShort)
  unfinished.add(concludeNow)
  const forget = () => {
    unfinished.delete(concludeNow)
    if (unfinished.size === 0) process.off('exit', cutShort)
  }
  run().finally(forget).then(conclude).catch(reportFault)
}
