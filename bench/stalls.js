// The longest that one call into the addon holds dsh's event loop, for 1 MB of awkward text in each place that text can come from.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { requireAddon } from '../plugin/addon.js'
import { argumentsOf } from '../plugin/arguments.js'
import { printTable } from './table.js'

/**
 * @import { Conversation } from '../native/index.cjs'
 * @typedef {<T>(call: () => T) => T} Timed
 * @typedef {(conversation: Conversation, text: string, timed: Timed) => void} Place
 */

const BYTES = 1 << 20
const ROUNDS = 3
/** Each is repeated to fill the input. `#` stands for a number that counts up. */
const UNITS = [
  ...['a', ' ', '\n', '好', '😀', '#', '# ', 'word# ', 'One more sentence, number #. ', '第#行。\n'],
  ...['卡点\n', 'blocker=', '| blocker |\n|-|\n', '<', '<tool_call>', '<｜DSML｜', '<think>', '{"name":', '[', '`', '```\n', '"', '\\', '\u001b[31m'],
  ...['Error: failed at a#.js:#\n', '# failed, ', 'All tests pass. ', '1:9 ', '1. Item #\n', '[exit code: 1]\n', 'a#/', 'a | b; ', '-\n+\n@@\n', '12:00:0# '],
]
const FAILED = { output: 'Error: no\n[exit code: 1]', isError: false }

/** @type {(unit: string) => string} */
function fill(unit) {
  let text = ''
  for (let n = 0, bytes = 0; bytes < BYTES; n++) {
    const next = unit.replaceAll('#', String(n))
    text += next
    bytes += Buffer.byteLength(next)
  }
  // Flat, as text from a socket is.
  return JSON.parse(JSON.stringify(text))
}

/**
 * Says `text`, and makes each side call that the end of the turn asks for.
 * @param {Conversation} conversation
 * @param {{ text?: string, reasoning?: string, answer?: string }} output
 * @param {Timed} timed
 */
function endTurn(conversation, { text = '', reasoning = '', answer = 'verdict=fine' }, timed) {
  conversation.beginAttempt('p', 'm')
  timed(() => conversation.endAttempt(text, reasoning, false, 'stop'))
  for (let next; (next = timed(() => conversation.stop(false, false, false))) && 'nextPrompt' in next; ) {
    const call = next
    while (timed(() => call.nextPrompt([]))) timed(() => call.read({ text: answer, reasoning: '', finish: 'stop', inputTokens: 0, outputTokens: 0 }))
    timed(() => conversation.conclude(call, 0, undefined, false))
  }
}

/** @type {(tool: string, args: (text: string) => object, result: (text: string) => typeof FAILED) => Place} */
const inCall = (tool, args, result) => (conversation, text, timed) => {
  const given = argumentsOf(args(text))
  for (const step of [2, 3]) {
    timed(() => conversation.observe('id', undefined, tool, given, result(text)))
    timed(() => conversation.beginStep(1, step, []))
  }
  endTurn(conversation, { text: 'All tests pass.' }, timed)
}

/** @type {(channel: 0 | 1 | 2) => Place} */
const inDelta = channel => (conversation, text, timed) => {
  conversation.beginAttempt('p', 'm')
  conversation.selectCall(0, 'write')
  const delta = channel === 2 ? JSON.stringify({ content: text }) : text
  timed(() => conversation.delta(channel, new Uint16Array(), 0, delta))
}

/** @type {(kind: string) => Place} */
const inMessage = kind => (conversation, text, timed) => {
  timed(() => conversation.beginStep(2, 1, [[kind, text, null, null, null]]))
  endTurn(conversation, { text: 'Done.' }, timed)
}

const done = () => ({ output: 'ok', isError: false })

/** @type {Record<string, Place>} */
const PLACES = {
  "The user's message": inMessage('user'),
  'A wake-up': inMessage('tool-jobs'),
  'One delta of reasoning': inDelta(0),
  'One delta of a reply': inDelta(1),
  'One delta of a call': inDelta(2),
  'Reasoning with no reply': (conversation, reasoning, timed) => endTurn(conversation, { reasoning }, timed),
  'A reply to the three questions, after failed tests'(conversation, text, timed) {
    for (const step of [2, 3]) {
      conversation.observe('id', undefined, 'bash', argumentsOf({ command: 'npm test' }), FAILED)
      conversation.beginStep(1, step, [])
    }
    conversation.screen('id', 'bash', argumentsOf({ command: 'make' }))
    endTurn(conversation, { text }, timed)
  },
  "The judge's answer": (conversation, answer, timed) => endTurn(conversation, { text: 'Done.', answer }, timed),
  'A command': inCall('bash', command => ({ command }), done),
  'An edit': inCall('edit', text => ({ file_path: 'a.test.js', old_string: text, new_string: `${text}x` }), done),
  'A patch': inCall('apply_patch', text => ({ input: `*** Update File: a.js\n${text}` }), done),
  'The output of failed tests': inCall('bash', () => ({ command: 'npm test' }), text => ({ output: `${text}\n[exit code: 1]`, isError: false })),
  'A file that is read': inCall('read', () => ({ file_path: 'a' }), output => ({ output, isError: false })),
  "A tool's error": inCall('fetch', () => ({}), output => ({ output, isError: true })),
}

/** The quickest of three rounds counts, which leaves out the compiling of patterns at their first use. */
export function speed() {
  const home = mkdtempSync(join(tmpdir(), 'backstop-bench-'))
  const backstop = new (requireAddon().Backstop)(JSON.stringify({ auditFile: '', settingsFile: '' }), home)
  const texts = UNITS.map(fill)
  /** @type {(place: Place, text: string) => number} */
  const longestCall = (place, text) => {
    const conversation = backstop.open('bench', false, [])
    conversation.beginStep(1, 1, [['user', 'Make the tests pass', null, null, null]])
    let longest = 0
    place(conversation, text, call => {
      const started = performance.now()
      const result = call()
      longest = Math.max(longest, performance.now() - started)
      return result
    })
    return longest
  }
  const rows = Object.entries(PLACES).map(([name, place]) => {
    const rounds = texts.map(text => Array.from({ length: ROUNDS }, () => longestCall(place, text)))
    const times = rounds.map(round => Math.min(...round))
    const worst = Math.max(...times)
    return [name, worst.toFixed(1), `\`${JSON.stringify(UNITS[times.indexOf(worst)]).replaceAll('|', '\\|')}\``, Math.max(...rounds.flat()).toFixed(1)]
  })
  printTable(['1 MB in', 'Longest call, ms', 'With copies of', 'Longest in any round'], rows)
  backstop.close()
  rmSync(home, { recursive: true, force: true })
}
