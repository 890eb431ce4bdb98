/** Keeping calls into the addon cheap, for the plugin and for `dsh-backstop/core` alike. */

/** A call costs more than the detection, so deltas are gathered to this many UTF-16 units first. */
export const BATCH_UNITS = 64

/**
 * A call's arguments, entry by entry, so that a large string crosses without being escaped.
 * @param {unknown} args
 * @returns {import('../native/index.cjs').Argument[]}
 */
export function argumentsOf(args) {
  const isRecord = typeof args === 'object' && args !== null && !Array.isArray(args)
  return Object.entries(isRecord ? args : { '': args }).map(([key, value]) =>
    typeof value === 'string' ? [key, value, true] : [key, JSON.stringify(value) ?? 'null', false],
  )
}
