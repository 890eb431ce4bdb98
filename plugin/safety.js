/** Failing open: no fault of ours may end a turn, block a tool or stop dsh. */

/** After this many distinct faults, one more line on stderr helps nobody. */
const MAX_REPORTED = 20
/** @type {Set<string>} */
const reported = new Set()

/**
 * dsh's logger prints nothing in a headless run.
 * @param {string} message
 */
export function warn(message) {
  console.error(`dsh-backstop: ${message}`)
}

/**
 * A supervisor that missed an event may be holding the gate shut for answers that it never heard,
 * so its watch stands down for the rest of the turn.
 * @param {unknown} error
 * @param {{ isFaulted: boolean }} [watch]
 */
export function reportFault(error, watch) {
  if (watch) watch.isFaulted = true
  const fault = String(error)
  if (reported.has(fault) || reported.size >= MAX_REPORTED) return
  reported.add(fault)
  warn(`skipped a check after an internal fault; the conversation goes on: ${fault}`)
}

/**
 * The result of `work`, or `undefined` if it throws.
 * @template T
 * @param {() => T} work
 * @param {{ isFaulted: boolean }} [watch]
 */
export function safely(work, watch) {
  try {
    return work()
  } catch (error) {
    reportFault(error, watch)
    return undefined
  }
}
