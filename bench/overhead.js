// The time that all four guards, with default settings, add to dsh's own agent loop in this process.
// The model answers at once and dsh's invariant checks are off, so the loop is as fast as it ever gets.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setImmediate as tick } from 'node:timers/promises'
import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { promptMessage } from '../plugin/host.js'
import { boot, chunksOf, DELTA, newAgent } from './loops/host.js'
import { SHAPES, stream } from './loops/streams.js'
import { eventsOf } from '../testkit/host.js'
import { isAside } from '../testkit/script.js'
import { median, printTable } from './table.js'

/**
 * @import { Context } from '@deepseek-ai/cordis'
 * @import { GenerateOptions } from '@deepseek-ai/dsh-llm'
 * @typedef {{ waited: number, spent: number }} Times milliseconds until the agent is idle, and until the judge is too
 */

const SIZES = [
  { deltas: 100, conversations: 300, turns: 5, collects: false, places: ['reasoning and reply'] },
  { deltas: 100_000, conversations: 12, turns: 1, collects: true, places: ['reasoning and reply', 'a write call'] },
]
setFlagsFromString('--expose-gc')
/** A long turn leaves some 100 MB behind, and a later one, of any side, would be charged for collecting it. */
const collectGarbage = runInNewContext('gc')
const VERDICT = chunksOf([{ type: 'text', text: '1:9 2:9 3:9 4:9 5:9' }])
/** Random words can read as a report of work, which the rescue asks about. */
const FINE = chunksOf([{ type: 'text', text: 'verdict=fine' }])
const DONE = chunksOf([{ type: 'text', text: 'Done.' }])

/**
 * @param {string} place
 * @param {string} text
 */
function modelOf(place, text) {
  const [first, second] = [text.slice(0, text.length / 2), text.slice(text.length / 2)]
  const isCall = place === 'a write call'
  const reply = chunksOf(isCall ? [{ type: 'write', text }] : [{ type: 'reasoning', text: first }, { type: 'text', text: second }])
  /** @param {GenerateOptions} request */
  return request => {
    if (isAside(request)) return JSON.stringify(request.messages).includes('verdict=') ? FINE : VERDICT
    return isCall && request.messages.some(({ role }) => role === 'assistant') ? DONE : reply
  }
}

/**
 * @param {Context} ctx
 * @param {number} turns
 */
async function converse(ctx, turns) {
  const { agent, dispose } = await newAgent(ctx)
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
  const inputs = eventsOf(agent.session).filter(({ type }) => type === 'user/message')
  if (inputs.length !== turns) throw new Error('The run was not a healthy one.')
  await dispose()
  return times
}

export async function speed() {
  const home = mkdtempSync(join(tmpdir(), 'backstop-bench-'))
  const rows = []
  for (const { deltas, conversations, turns, collects, places } of SIZES) {
    for (const [shape, place] of places.flatMap(place => ['English prose', 'Chinese prose'].map(shape => [shape, place]))) {
      const model = modelOf(place, stream(SHAPES[shape], deltas * DELTA))
      const hosts = [await boot(model), await boot(model, { home }), await boot(model)]
      /** @type {Times[][][]} */
      const runs = hosts.map(() => [])
      for (let round = 0; round < conversations * hosts.length; round++) {
        const side = (round + Math.floor(round / hosts.length)) % hosts.length
        if (collects) collectGarbage()
        runs[side].push(await converse(hosts[side], turns))
      }
      for (const ctx of hosts) await ctx.fiber.dispose()

      const [bare, guarded, control] = runs
      for (const turn of new Set([0, turns - 1])) {
        /** @type {(side: Times[][], key: keyof Times) => string} each run is set against its neighbour, since the machine's speed drifts */
        const added = (side, key) => `${((median(side.map((times, round) => times[turn][key] / bare[round][turn][key])) - 1) * 100).toFixed(1)}%`
        const typical = median(bare.map(times => times[turn].waited)).toFixed(2)
        rows.push([`${shape}, in ${place}`, deltas, turn + 1, typical, added(guarded, 'waited'), added(guarded, 'spent'), added(control, 'waited')])
      }
    }
  }
  rmSync(home, { recursive: true })
  printTable(['Stream', 'Deltas', 'Turn', 'Without Backstop, ms', 'Added to the turn', "With the judge's background call", 'Noise: a second loop without Backstop'], rows)
}
