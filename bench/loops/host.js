// dsh's own agent loop in this process, with no invariant checks and a model that answers at once.
import { randomUUID } from 'node:crypto'
import * as backstop from '../../plugin/index.js'
import { importDsh, LOOP_SERVICES } from '../../testkit/host.js'

/**
 * @import { Context } from '@deepseek-ai/cordis'
 * @import { GenerateOptions, StreamChunk } from '@deepseek-ai/dsh-llm'
 * @import { SessionId } from '@deepseek-ai/dsh-session'
 * @typedef {{ type: 'reasoning' | 'text' | 'write', text: string }} Block `write` is a call that writes the text to a file.
 */

/** @type {[typeof import('@deepseek-ai/cordis'), typeof import('@deepseek-ai/dsh-llm')]} */
const [cordis, { LlmAdapter }] = [await importDsh('cordis'), await importDsh('dsh-llm')]

/** Code points in a delta. */
export const DELTA = 4

/** @type {(text: string, step: number) => string[]} */
export const cut = (text, step) => text.match(new RegExp(`.{1,${step}}`, 'gsu')) ?? []

/**
 * @param {Block[]} blocks
 * @returns {StreamChunk[]}
 */
export function chunksOf(blocks) {
  const id = /** @type {any} */ ('call')
  const streams = blocks.map(({ type, text }, index) => {
    const json = JSON.stringify({ file_path: 'out.txt', content: text })
    const block = type === 'write' ? { type: 'tool-call', id, name: type, arguments: json } : { type, text }
    const deltas =
      type === 'write'
        ? cut(json, DELTA).map(argumentsDelta => ({ type: 'tool-call-delta', index, id, name: type, argumentsDelta }))
        : cut(text, DELTA).map(text => ({ type: `${type}-delta`, index, text }))
    return { open: [{ type: 'block-start', index, blockType: block.type }, ...deltas], end: { type: 'block-end', index, block } }
  })
  const kind = blocks.some(({ type }) => type === 'write') ? 'tool-calls' : 'stop'
  return /** @type {StreamChunk[]} */ ([...streams.flatMap(({ open }) => open), ...streams.map(({ end }) => end), { type: 'finish', reason: { kind } }])
}

/**
 * @param {(request: GenerateOptions) => Iterable<StreamChunk>} model
 * @param {{ home: string, config?: object }} [plugin] mounts Backstop, with its files in `home`
 */
export async function boot(model, plugin) {
  class Model extends LlmAdapter {
    /** @param {GenerateOptions} request */
    async *stream(request) {
      for (const chunk of model(request)) yield chunk
    }
  }
  const ctx = new cordis.Context()
  for (const name of LOOP_SERVICES) await ctx.plugin((await importDsh(`dsh-${name}`)).default)
  await ctx.plugin((await importDsh('dsh-agent-loop')).default, { agents: [] })
  ctx.llm.registerAdapter(['mock'], new Model())
  const output = { schema: {}, render: () => [{ type: 'text', text: 'written' }] }
  ctx.tools.register(/** @type {any} */ ({ name: 'write', description: 'Writes a file', parameters: { type: 'object' }, output, execute: async () => 'written' }))
  ctx.provide('dshHomePath', () => plugin?.home)
  if (plugin) await ctx.plugin(/** @type {any} */ (backstop), plugin.config ?? {})
  return ctx
}

/** @param {Context} ctx */
export const newAgent = ctx => ctx.agents.create({ sessionId: /** @type {SessionId} */ (randomUUID()), agentOptions: { provider: 'mock', model: 'mock' } })
