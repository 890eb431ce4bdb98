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
 * @property {'reasoning' | 'text' | 'arguments'} [channel] Where `loop` goes: into the reasoning by default, or at the end of the last call's last argument.
 * @property {number} [status] Fails with this HTTP status and `message`, before any output.
 * @property {string} [message]
 * @property {boolean} [hang] Falls silent after its output, until the request is aborted.
 * @property {boolean} [broken] Drops the connection after its output.
 * @property {number} [delta] UTF-16 units in each delta.
 * @property {boolean} [stepsIn] Answers a second opinion: `stuck` or `wrong` if true, else `moving` or `fine`.
 * @property {string} [reason] The reason for that verdict.
 * @property {number} [delay] Milliseconds before the first output.
 */

/**
 * A list of replies whose last one repeats, or a function of the request and its number from 0.
 * A bare string is a reply with that text.
 * @template Request
 * @typedef {(Reply | string)[] | ((request: Request, index: number) => Reply | string | Promise<Reply | string>)} Script
 */

/** @typedef {{ type: 'reasoning' | 'text', text: string } | { type: 'tool-call', text: string, call: number, name: string }} Piece */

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
  if (typeof reply === 'string') return { text: reply }
  return reply.stepsIn === undefined ? reply : { ...reply, text: opinionText(/** @type {{ last: string }} */ (request).last, reply) }
}

/** The two answers to any second opinion. */
export const STEP_IN = Object.freeze({ stepsIn: true })
export const LET_PASS = Object.freeze({ stepsIn: false })

const VERDICTS = /\nverdict=<(\w+) or (\w+)>$/

/** @param {{ last: string }} request */
export const isOpinion = ({ last }) => VERDICTS.test(last)

/**
 * The two lines of an opinion, with the verdict that `prompt` offers.
 * @param {string} prompt
 * @param {Reply} reply
 */
export function opinionText(prompt, { stepsIn, reason = stepsIn ? 'It brings the request no closer.' : 'The request calls for this.' }) {
  const [, good, bad] = VERDICTS.exec(prompt) ?? [prompt, 'moving', 'stuck']
  return `reason=${reason}\nverdict=${stepsIn ? bad : good}`
}

/**
 * The reply's output, piece by piece. A piece of a call's arguments comes with the call's place and name.
 * @param {Reply} reply
 * @returns {AsyncGenerator<Piece>}
 */
export async function* deltasOf({ reasoning = '', text = '', calls = [], loop = '', times = LOOP_TIMES, channel = 'reasoning', delta = DELTA, delay }) {
  /** @param {string} whole */
  function* pieces(whole) {
    for (let at = 0; at < whole.length; at += delta) yield whole.slice(at, at + delta)
  }
  await (delay ? sleep(delay) : tick())
  for (const piece of pieces(reasoning)) yield { type: 'reasoning', text: piece }
  for (const piece of pieces(text)) yield { type: 'text', text: piece }
  if (channel !== 'arguments') for (const piece of pieces(loop.repeat(times))) yield { type: channel, text: piece }
  for (const [call, [name, args]] of calls.entries()) {
    let json = typeof args === 'string' ? args : JSON.stringify(args ?? {})
    if (channel === 'arguments' && call === calls.length - 1) json = json.slice(0, -'"}'.length) + JSON.stringify(loop.repeat(times)).slice(1) + '}'
    for (const piece of json === '' ? [''] : pieces(json)) yield { type: 'tool-call', text: piece, call, name }
  }
}

/** @param {Reply} reply */
export const finishOf = reply => reply.finish ?? (reply.calls?.length ? 'tool_calls' : 'stop')

/** @type {(command: string, more?: object) => [string, object]} */
export const bash = (command, more) => ['bash', { command, description: 'Run a command', ...more }]

/** @type {(path: string) => [string, object]} */
export const read = path => ['read', { file_path: path }]

/** @type {(path: string, content: string) => [string, object]} */
export const write = (path, content) => ['write', { file_path: path, content }]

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
