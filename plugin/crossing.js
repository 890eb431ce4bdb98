/** Keeping calls into the addon cheap, for the plugin and for `dsh-backstop/core` alike. */

/** A call costs more than the detection, so deltas are gathered to this many UTF-16 units first. */
export const BATCH_UNITS = 64

/** While nothing repeats, the plugin gathers more: few loops get from no evidence to the alarm in this many. */
export const CALM_BATCH_UNITS = 256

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
      return typeof value === 'string' ? [key, value, true] : [key, jsonOf(value), false]
    }),
    rest.join('\0'),
    jsonOf(rest.map(key => record[key])),
  ]
}

/** @param {unknown} value */
function jsonOf(value) {
  try {
    return JSON.stringify(value) ?? 'null'
  } catch (error) {
    if (error instanceof RangeError) return deepJsonOf(value)
    throw error
  }
}

/**
 * dsh takes arguments that are nested deeper than the stack lets `JSON.stringify` go.
 * @param {unknown} root
 */
function deepJsonOf(root) {
  let json = ''
  /** @type {([text: string] | [text: string, value: unknown])[]} */
  const todo = [['', root]]
  for (let next; (next = todo.pop()); ) {
    const [text, value] = next
    json += text
    if (typeof value === 'object' && value !== null) {
      const isList = Array.isArray(value)
      json += isList ? '[' : '{'
      todo.push([isList ? ']' : '}'])
      for (const [at, [key, item]] of [...Object.entries(value).entries()].reverse()) {
        todo.push([(at > 0 ? ',' : '') + (isList ? '' : `${JSON.stringify(key)}:`), item])
      }
    } else if (next.length > 1) json += jsonOf(value)
  }
  return json
}
