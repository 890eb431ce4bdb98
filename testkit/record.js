// Reads what a run left behind, the same way for the in-process loop and the whole dsh.
import { existsSync, globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { zstdDecompressSync } from 'node:zlib'

/** @typedef {{ type: string, data: any }} SessionEvent */

/** @type {(content: { type: string, text?: string }[]) => string} */
export const textOf = content => content.flatMap(block => (block.type === 'text' ? [block.text] : [])).join('\n')

/** @type {(jsonl: string) => any[]} */
export const parseLines = jsonl => jsonl.split('\n').filter(Boolean).map(line => JSON.parse(line))

/** @type {(file: string) => any[]} */
export const readAudit = file => (existsSync(file) ? parseLines(readFileSync(file, 'utf8')) : [])

/** One conversation's log, by what tests ask about it. */
export class Transcript {
  #events

  /** @param {() => readonly SessionEvent[]} events */
  constructor(events) {
    this.#events = events
  }

  get events() {
    return this.#events()
  }

  /** @param {string} type */
  dataOf(type) {
    return this.events.filter(event => event.type === type).map(event => event.data)
  }

  /** The messages that Backstop appended. */
  get notices() {
    return this.dataOf('user/message')
      .filter(({ source }) => /backstop/.test(source.plugin ?? source.kind))
      .map(({ id, content, source }) => ({ id, text: textOf(content), source }))
  }

  /** Each tool call with the result that the model saw. */
  get results() {
    const made = new Map(this.dataOf('tool/call').map(call => [call.callId, call]))
    return this.dataOf('tool/result').map(({ message }) => {
      const { name, arguments: args } = made.get(message.source.callId)
      const { content, isError } = message.role === 'tool' ? message : message.content[0]
      return { name, arguments: args, text: textOf(content), isError: Boolean(isError) }
    })
  }

  /** The text of each assistant message, '' where it had none. */
  get replies() {
    return this.dataOf('assistant/message').map(({ message }) => textOf(message.content))
  }

  /** Why each turn ended: `{ kind: 'completed' }`, `{ kind: 'error', error }` and so on. */
  get ends() {
    return this.dataOf('turn/end').map(({ reason }) => reason)
  }
}

/**
 * A log is a series of zstd frames, and Node unpacks one at a time.
 * @param {Buffer} bytes
 */
function unpackFrames(bytes) {
  const frames = []
  for (let at = 0; at < bytes.length; ) {
    const { buffer, engine } = /** @type {any} */ (zstdDecompressSync(bytes.subarray(at), { info: true }))
    frames.push(buffer)
    at += engine.bytesWritten
  }
  return Buffer.concat(frames).toString()
}

/**
 * The conversations stored under a dsh home's `sessions` folder, oldest first.
 * @param {string} folder
 */
export function readSessions(folder) {
  const sessions = globSync('*/*/session*.jsonl.zstd', { cwd: folder }).map(file => {
    const [header, ...events] = parseLines(unpackFrames(readFileSync(join(folder, file))))
    return Object.assign(new Transcript(() => events), { header })
  })
  return sessions.sort((a, b) => a.header.createdAt - b.header.createdAt)
}
