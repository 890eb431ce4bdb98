// Drives a dsh of the profile `sdk` as the Python SDK does: JSON-RPC on stdin and stdout, one message a line.
import { createInterface } from 'node:readline'
import { Transcript } from './record.js'

/** The Python SDK's defaults. */
const ROUTE = { provider: 'deepseek-official', model: 'deepseek-v4-flash' }

/**
 * Plays one prompt, stops listening at the first idle, and shuts dsh down. It waits for neither jobs nor subagents.
 * @param {import('node:child_process').ChildProcessWithoutNullStreams} child
 * @param {string} cwd
 * @param {string} text
 */
export async function promptOnce(child, cwd, text) {
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]()
  const sessionId = `session-${crypto.randomUUID()}`
  /** @type {import('./record.js').SessionEvent[]} */
  const events = []

  /** @param {(message: any) => boolean} isAwaited */
  async function readUntil(isAwaited) {
    for (;;) {
      const { value, done } = await lines.next()
      if (done) throw new Error('dsh ended before it answered')
      const message = JSON.parse(value)
      if (message.error) throw new Error(`${message.id}: ${message.error.message}`)
      if (message.method === 'session.event' && message.params.sessionId === sessionId) events.push(message.params.event)
      if (isAwaited(message)) return
    }
  }
  /** @type {(method: string, params?: object) => void} */
  const send = (method, params) => void child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: method, method, params })}\n`)

  send('initialize', { cwd, ...ROUTE })
  await readUntil(({ id }) => id === 'initialize')
  send('session/prompt', { sessionId, contentBlocks: [{ type: 'text', text }] })
  await readUntil(() => events.some(({ type }) => type === 'agent/inbox/spliced'))
  await readUntil(({ method, params }) => method === 'session.status' && params.sessionId === sessionId && params.status === 'idle')
  const heard = new Transcript(() => events)
  const result = { finalResponse: heard.replies.at(-1) ?? '', finishReason: heard.ends.at(-1)?.kind }

  send('shutdown')
  await readUntil(({ id }) => id === 'shutdown')
  child.stdin.end()
  return result
}
