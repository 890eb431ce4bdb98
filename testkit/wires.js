// The two model APIs that dsh speaks: chat completions on 0.1, and Messages from 0.2.
import { textOf } from './record.js'

/**
 * @typedef {import('./script.js').Piece} Piece
 * @typedef {{ add(piece: Piece): void, finish(reason: 'stop' | 'length' | 'tool_calls'): void }} Writer
 *
 * @typedef {object} Wire
 * @property {(body: any) => { role: string, text: string }[]} messagesOf One for each message of the conversation, with a tool's result under the role `tool`.
 * @property {(write: (text: string) => void) => Writer} open Begins a reply.
 */

const INPUT_TOKENS = 100
const OUTPUT_TOKENS = 20

const newCallId = () => `call-${crypto.randomUUID()}`

/** @type {Wire} */
const completions = {
  messagesOf: body => body.messages.map((/** @type {any} */ { role, content }) => ({ role, text: content ?? '' })),
  open(write) {
    /** @type {(choice: object, usage?: object) => void} */
    const send = (choice, usage) => write(`data: ${JSON.stringify({ choices: [{ index: 0, ...choice }], usage })}\n\n`)
    let callsBegun = 0
    return {
      add(piece) {
        if (piece.type !== 'tool-call') return send({ delta: { [piece.type === 'text' ? 'content' : 'reasoning_content']: piece.text } })
        if (piece.call < callsBegun) return send({ delta: { tool_calls: [{ index: piece.call, function: { arguments: piece.text } }] } })
        send({ delta: { tool_calls: [{ index: callsBegun++, id: newCallId(), type: 'function', function: { name: piece.name, arguments: piece.text } }] } })
      },
      finish(reason) {
        send({ delta: {}, finish_reason: reason }, { prompt_tokens: INPUT_TOKENS, completion_tokens: OUTPUT_TOKENS })
        write('data: [DONE]\n\n')
      },
    }
  },
}

const STOP_REASONS = { stop: 'end_turn', length: 'max_tokens', tool_calls: 'tool_use' }

/** @type {(content: string | any[]) => any[]} */
const blocksOf = content => (typeof content === 'string' ? [{ type: 'text', text: content }] : content)

/**
 * dsh merges neighbouring user messages and tool results into one message; this takes them apart again.
 * @param {{ role: string, content: string | any[] }} message
 */
function unmerged({ role, content }) {
  if (role !== 'user') return [{ role, text: textOf(blocksOf(content)) }]
  return blocksOf(content).map(block => (block.type === 'tool_result' ? { role: 'tool', text: textOf(blocksOf(block.content ?? '')) } : { role, text: textOf([block]) }))
}

/**
 * The block that a piece belongs to, and the piece as a delta of it.
 * @param {Piece} piece
 */
function blockOf(piece) {
  if (piece.type === 'tool-call') {
    return { key: piece.call, start: { type: 'tool_use', id: newCallId(), name: piece.name, input: {} }, delta: { type: 'input_json_delta', partial_json: piece.text } }
  }
  const type = piece.type === 'text' ? 'text' : 'thinking'
  return { key: type, start: { type, [type]: '' }, delta: { type: `${type}_delta`, [type]: piece.text } }
}

/** @type {Wire} */
const messages = {
  messagesOf: body => [...(body.system ? [{ role: 'system', content: body.system }] : []), ...body.messages].flatMap(unmerged),
  open(write) {
    /** @type {(type: string, fields?: object) => void} */
    const send = (type, fields) => write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`)
    let index = -1
    /** @type {string | number | undefined} */
    let openKey
    const closeBlock = () => index >= 0 && send('content_block_stop', { index })
    const usage = { input_tokens: INPUT_TOKENS, output_tokens: 0 }
    send('message_start', { message: { id: crypto.randomUUID(), type: 'message', role: 'assistant', model: 'scripted', content: [], usage } })
    return {
      add(piece) {
        const { key, start, delta } = blockOf(piece)
        if (key !== openKey) {
          closeBlock()
          send('content_block_start', { index: ++index, content_block: start })
          openKey = key
        }
        send('content_block_delta', { index, delta })
      },
      finish(reason) {
        closeBlock()
        send('message_delta', { delta: { stop_reason: STOP_REASONS[reason] }, usage: { output_tokens: OUTPUT_TOKENS } })
        send('message_stop')
      },
    }
  },
}

/** @param {string} path Where the request was sent. */
export const wireOf = path => (path.endsWith('/messages') ? messages : completions)
