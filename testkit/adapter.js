// A scripted model behind dsh's adapter interface, streaming in DeepSeek's order: every block-end comes last.
import { once } from 'node:events'
import { importDsh } from './host.js'
import { textOf } from './record.js'
import { deltasOf, finishOf, isAside, replyTo } from './script.js'

const { LlmAdapter, LlmError } = await importDsh('dsh-llm')

const FINISH_KINDS = { stop: 'stop', length: 'max-tokens', tool_calls: 'tool-calls' }
const STATUS_CODES = { 400: 'INVALID_REQUEST', 401: 'AUTH', 429: 'RATE_LIMIT' }
const EMPTY = { kind: 'error', failure: { code: 'EMPTY_RESPONSE', message: 'model returned a completed response with no content' } }

export class ScriptedAdapter extends LlmAdapter {
  /** Each request's options, with `text` (all it says), `last` (its last message), `sent` (units) and `closedEarly`. */
  requests = { agent: [], aside: [] }
  #options
  #callIds = 0

  constructor(options) {
    super()
    this.#options = options
  }

  async resolveModel(provider, model) {
    const { efforts } = this.#options
    const defaultEffort = efforts.includes('high') ? 'high' : efforts[0]
    const reasoning = efforts.length > 0 && { reasoning: { efforts: efforts.map(id => ({ id, name: id })), defaultEffort } }
    return { provider, id: model, name: model, defaultMaxTokens: 256_000, ...reasoning }
  }

  async *stream(options) {
    const role = isAside(options) ? 'aside' : 'agent'
    const said = options.messages.map(({ content }) => textOf(content.flatMap(block => block.content ?? block)))
    const request = { ...options, text: [options.system ?? '', ...said].join('\n'), last: said.at(-1), sent: 0, closedEarly: false }
    const index = this.requests[role].push(request) - 1
    if (index >= this.#options.maxRequests) throw new LlmError(`the run did not end within ${index} requests`, 'RUNAWAY')

    const reply = { delta: this.#options.delta, ...(await replyTo(this.#options[role], request, index)) }
    if (reply.status) throw new LlmError(reply.message ?? 'scripted', STATUS_CODES[reply.status] ?? 'SERVER', { status: reply.status })
    let finished = false
    try {
      for await (const chunk of this.#chunks(reply, request)) {
        options.signal?.throwIfAborted()
        finished = chunk.type === 'finish'
        yield chunk
      }
    } finally {
      request.closedEarly = !finished
    }
  }

  async *#chunks(reply, request) {
    const blocks = []
    const indexes = new Map()
    for await (const { type, text, call, name } of deltasOf(reply)) {
      const key = call ?? type
      const isNew = !indexes.has(key)
      if (isNew) {
        const empty = type === 'tool-call' ? { id: `c${++this.#callIds}`, name, arguments: '' } : { text: '' }
        indexes.set(key, blocks.push({ type, ...empty }) - 1)
        yield { type: 'block-start', index: indexes.get(key), blockType: type }
      }
      const index = indexes.get(key)
      blocks[index][type === 'tool-call' ? 'arguments' : 'text'] += text
      request.sent += text.length
      // As on dsh 0.2, only a call's first fragment has its name.
      yield { type: `${type}-delta`, index, ...(type === 'tool-call' ? { id: blocks[index].id, ...(isNew && { name }), argumentsDelta: text } : { text }) }
    }
    if (reply.broken) throw new LlmError('SSE payload stream ended without [DONE]', 'STREAM_CLOSED')
    if (reply.hang) {
      if (!request.signal.aborted) await once(request.signal, 'abort')
      request.signal.throwIfAborted()
    }
    for (const [index, block] of blocks.entries()) yield { type: 'block-end', index, block }
    yield { type: 'usage', usage: { inputTokens: 100, outputTokens: 20 } }
    const kind = FINISH_KINDS[finishOf(reply)]
    yield { type: 'finish', reason: kind === 'stop' && blocks.length === 0 ? EMPTY : { kind } }
  }
}
