// What a scripted model says, in the one shape that the mock adapter and the HTTP server both play.
import { setImmediate as tick, setTimeout as sleep } from 'node:timers/promises'

/**
 * @typedef {object} Reply
 * @property {string} [reasoning]
 * @property {string} [text]
 * @property {[name: string, args: unknown][]} [calls] String arguments are sent as they are.
 * @property {'stop' | 'length' | 'tool_calls'} [finish] `length` is the output cap.
 * @property {string} [loop] Said `times` times after the text, or until the consumer hangs up.
 * @property {number} [times]
 * @property {'reasoning' | 'text'} [channel] Where `loop` goes; reasoning by default.
 * @property {number} [status] Fails with this HTTP status and `message`, before any output.
 * @property {string} [message]
 * @property {boolean} [hang] Falls silent after the text, until the request is aborted.
 * @property {boolean} [broken] Drops the connection after the text.
 * @property {number} [delta] UTF-16 units in each delta.
 * @property {number} [delay] Milliseconds before the first output.
 */

/**
 * A list of replies whose last one repeats, or a function of the request and its number from 0.
 * A bare string is a reply with that text.
 * @template Request
 * @typedef {(Reply | string)[] | ((request: Request, index: number) => Reply | string | Promise<Reply | string>)} Script
 */

/** Far more than any detector needs, so that an uncut loop still ends. */
const LOOP_TIMES = 2000
const DELTA = 16

/**
 * @template Request
 * @param {Script<Request>} script
 * @param {Request} request
 * @param {number} index
 * @returns {Promise<Reply>}
 */
export async function replyTo(script, request, index) {
  const reply = typeof script === 'function' ? await script(request, index) : script[Math.min(index, script.length - 1)]
  return typeof reply === 'string' ? { text: reply } : reply
}

/**
 * The reply's reasoning and text, piece by piece.
 * @param {Reply} reply
 * @returns {AsyncGenerator<['reasoning' | 'text', string]>}
 */
export async function* deltasOf({ reasoning = '', text = '', loop = '', times = LOOP_TIMES, channel, delta = DELTA, delay }) {
  /** @type {['reasoning' | 'text', string][]} */
  const parts = [['reasoning', reasoning], ['text', text], [channel ?? 'reasoning', loop.repeat(times)]]
  await (delay ? sleep(delay) : tick())
  for (const [type, whole] of parts) {
    for (let at = 0; at < whole.length; at += delta) yield [type, whole.slice(at, at + delta)]
  }
}

/** @param {unknown} args */
export const argumentsOf = args => (typeof args === 'string' ? args : JSON.stringify(args ?? {}))

/** @param {Reply} reply */
export const finishOf = reply => reply.finish ?? (reply.calls?.length ? 'tool_calls' : 'stop')

/** @type {(command: string, more?: object) => [string, object]} */
export const bash = (command, more) => ['bash', { command, description: 'Run a command', ...more }]

/** @type {(path: string) => [string, object]} */
export const read = path => ['read', { file_path: path }]

/** @type {(path: string, from: string, to: string) => [string, object]} */
export const edit = (path, from, to) => ['edit', { file_path: path, old_string: from, new_string: to }]

/** @type {(...list: [string, unknown][]) => Reply} */
export const calls = (...list) => ({ calls: list })

/**
 * A message for `agent.followup` or `agent.steer`.
 * @param {string} text
 * @param {object} [source]
 */
export const message = (text, source = { kind: 'user' }) => ({ id: crypto.randomUUID(), role: 'user', content: [{ type: 'text', text }], source })

/**
 * Whether a model call is not the agent loop's own.
 * @param {{ sessionId?: string }} request
 */
export const isAside = ({ sessionId }) => sessionId === undefined || sessionId.endsWith('-backstop')
