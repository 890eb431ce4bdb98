// The time that all four guards, with default settings, add to dsh's own agent loop in this process.
// The model answers at once and dsh's invariant checks are off, so the loop is as fast as it ever gets.
import { randomUUID } from 'node:crypto'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setImmediate as tick } from 'node:timers/promises'
import { Context } from '@deepseek-ai/cordis'
import AgentLoop from '@deepseek-ai/dsh-agent-loop'
import { LlmAdapter } from '@deepseek-ai/dsh-llm'
import { promptMessage } from '../plugin/host.js'
import * as backstop from '../plugin/index.js'
import { SHAPES, stream } from './loops/streams.js'
import { isAside } from '../testkit/script.js'
import { printTable } from './table.js'

/**
 * @import { GenerateOptions, StreamChunk } from '@deepseek-ai/dsh-llm'
 * @import { SessionId } from '@deepseek-ai/dsh-session'
 * @typedef {{ waited: number, spent: number }} Times milliseconds until the agent is idle, and until the judge is too
 */

const SIZES = [
  { deltas: 100, conversations: 600, turns: 5 },
  { deltas: 100_000, conversations: 21, turns: 1 },
]
const DELTA = 4

/**
 * @param {{ type: 'reasoning' | 'text', text: string }[]} blocks
 * @returns {StreamChunk[]}
 */
function chunksOf(blocks) {
  /** @type {StreamChunk[]} */
  const chunks = []
  blocks.forEach(({ type, text }, index) => {
    chunks.push({ type: 'block-start', index, blockType: type })
    for (let at = 0; at < text.length; at += DELTA) chunks.push({ type: `${type}-delta`, index, text: text.slice(at, at + DELTA) })
  })
  blocks.forEach((block, index) => chunks.push({ type: 'block-end', index, block }))
  return [...chunks, { type: 'finish', reason: { kind: 'stop' } }]
}

/**
 * @param {StreamChunk[]} reply
 * @param {string} [home] mounts Backstop, with its files there
 */
async function boot(reply, home) {
  const verdict = chunksOf([{ type: 'text', text: '1:9 2:9 3:9 4:9 5:9' }])
  class Model extends LlmAdapter {
    /** @param {GenerateOptions} request */
    async *stream(request) {
      for (const chunk of isAside(request) ? verdict : reply) yield chunk
    }
  }
  const ctx = new Context()
  for (const name of ['llm', 'session', 'system-prompt', 'tools', 'agent']) await ctx.plugin((await import(`@deepseek-ai/dsh-${name}`)).default)
  await ctx.plugin(AgentLoop, { agents: [] })
  ctx.llm.registerAdapter(['mock'], new Model())
  ctx.provide('dshHomePath', () => home)
  if (home) await ctx.plugin(/** @type {any} */ (backstop), {})
  return ctx
}

/**
 * @param {Context} ctx
 * @param {number} turns
 */
async function converse(ctx, turns) {
  const sessionId = /** @type {SessionId} */ (randomUUID())
  const { agent, dispose } = await ctx.agents.create({ sessionId, agentOptions: { provider: 'mock', model: 'mock' } })
  /** @type {Times[]} */
  const times = []
  while (times.length < turns) {
    const started = performance.now()
    agent.followup(promptMessage('Why is the build slow?'))
    await agent.whenIdle()
    const waited = performance.now() - started
    await tick()
    times.push({ waited, spent: performance.now() - started })
  }
  if (agent.session.deriveMessages().length !== 2 * turns) throw new Error('The run was not a healthy one.')
  await dispose()
  return times
}

/** @type {(values: number[]) => number} */
const median = values => values.toSorted((a, b) => a - b)[values.length >> 1]

export async function speed() {
  const home = mkdtempSync(join(tmpdir(), 'backstop-bench-'))
  const rows = []
  for (const { deltas, conversations, turns } of SIZES) {
    for (const shape of ['English prose', 'Chinese prose']) {
      const text = stream(SHAPES[shape], deltas * DELTA)
      const half = text.length / 2
      const reply = chunksOf([{ type: 'reasoning', text: text.slice(0, half) }, { type: 'text', text: text.slice(half) }])
      const hosts = [await boot(reply), await boot(reply, home)]
      /** @type {Times[][][]} */
      const [bare, guarded] = [[], []]
      for (let round = 0; round < conversations; round++) {
        for (const side of round % 2 ? [0, 1] : [1, 0]) (side ? guarded : bare).push(await converse(hosts[side], turns))
      }
      for (const ctx of hosts) await ctx.fiber.dispose()

      for (const turn of new Set([1, turns])) {
        /** @type {(runs: Times[][], key: keyof Times) => number} */
        const typical = (runs, key) => median(runs.map(times => times[turn - 1][key]))
        /** @param {keyof Times} key */
        const added = key => `${((typical(guarded, key) / typical(bare, key) - 1) * 100).toFixed(1)}%`
        rows.push([shape, deltas, turn, typical(bare, 'waited').toFixed(2), added('waited'), added('spent')])
      }
    }
  }
  rmSync(home, { recursive: true })
  printTable(['Stream', 'Deltas', 'Turn', 'Without Backstop, ms', 'Added to the turn', "With the judge's background call"], rows)
}
