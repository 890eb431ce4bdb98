/** Passing a tool call's arguments to the addon cheaply, for the plugin and for `dsh-backstop/core` alike. */

/** More arguments than any tool's schema names. Beyond it, one piece of JSON is cheaper than one for each. */
const SINGLE_ARGUMENTS = 64

/**
 * A call's arguments, entry by entry, so that a large string is passed without being escaped.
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
