/** Keeping calls into the addon cheap, for the plugin and for `dsh-backstop/core` alike. */

/** A call costs more than the detection, so deltas are gathered to this many UTF-16 units first. */
export const BATCH_UNITS = 64

/** More arguments than any tool's schema names. Beyond it, one crossing is cheaper than one for each. */
const SINGLE_ARGUMENTS = 64

/**
 * A call's arguments, entry by entry, so that a large string crosses without being escaped.
 * @param {unknown} args
 * @returns {import('../native/index.cjs').Arguments}
 */
export function argumentsOf(args) {
  const isRecord = typeof args === 'object' && args !== null && !Array.isArray(args)
  const record = /** @type {Record<string, unknown>} */ (isRecord ? args : { '': args })
  const keys = Object.keys(record)
  const rest = keys.splice(SINGLE_ARGUMENTS)
  return [
    keys.map(key => {
      const value = record[key]
      return typeof value === 'string' ? [key, value, true] : [key, JSON.stringify(value) ?? 'null', false]
    }),
    rest.join('\0'),
    JSON.stringify(rest.map(key => record[key])),
  ]
}
