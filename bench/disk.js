// A ten-step turn with Backstop's files on a disk that takes 20 ms for each operation, and on a quick one.
import { mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep, setImmediate as tick } from 'node:timers/promises'
import { promptMessage } from '../plugin/host.js'
import { run } from '../scripts/lib/run.js'
import { isAside } from '../testkit/script.js'
import { NO_SLOW_DISK, SLOW_FOLDER, slowDiskEnv } from '../testkit/slow-disk.js'
import { boot, chunksOf, newAgent } from './loops/host.js'
import { median, printTable } from './table.js'

/**
 * @import { Context } from '@deepseek-ai/cordis'
 * @import { GenerateOptions } from '@deepseek-ai/dsh-llm'
 */

const STEPS = 10
const ROUNDS = 41
/** How long the model takes to begin each answer. A real one takes hundreds of milliseconds. */
const MODEL_MS = [0, 5]

/**
 * Writes something new in each step but the last.
 * @param {GenerateOptions} request
 */
function model(request) {
  if (isAside(request)) return chunksOf([{ type: 'text', text: '1:9 2:9 3:9 4:9 5:9' }])
  const step = request.messages.filter(({ role }) => role === 'assistant').length + 1
  return chunksOf([step === STEPS ? { type: 'text', text: 'The linker runs twice.' } : { type: 'write', text: 'abcdefghi'.slice(0, step) }])
}

/**
 * @param {number} modelMs
 * @param {string} [home]
 */
async function host(modelMs, home) {
  if (home) {
    mkdirSync(join(home, 'backstop'), { recursive: true })
    writeFileSync(join(home, 'backstop', 'settings.json'), '{ "judge": { "scoreThreshold": 70 } }')
  }
  const ctx = await boot(model, home ? { home } : undefined)
  ctx.on('llm/stream', async function* (request, next) {
    if (modelMs > 0 && !isAside(request)) await sleep(modelMs)
    yield* next()
  })
  return ctx
}

/**
 * The milliseconds of one turn, with the judge's verdict and its audit line.
 * @param {Context} ctx
 */
async function turn(ctx) {
  const { agent, dispose } = await newAgent(ctx)
  const started = performance.now()
  agent.followup(promptMessage('Why is the build slow?'))
  await agent.whenIdle()
  await tick()
  const spent = performance.now() - started
  if (agent.session.deriveMessages().length !== 2 * STEPS) throw new Error('The run was not a healthy one.')
  await dispose()
  return spent
}

export function speed() {
  if (NO_SLOW_DISK) return console.log(`Skipped, as ${NO_SLOW_DISK}.\n`)
  const script = `import(${JSON.stringify(import.meta.url)}).then(({ measure }) => measure())`
  run(process.execPath, [...process.execArgv, '--eval', script], { env: { ...process.env, ...slowDiskEnv() } })
}

/** In the process that has the slow disk. */
export async function measure() {
  const folder = mkdtempSync(join(tmpdir(), 'backstop-bench-'))
  const rows = []
  for (const modelMs of MODEL_MS) {
    const hosts = [await host(modelMs), await host(modelMs, join(folder, 'quick')), await host(modelMs, join(folder, SLOW_FOLDER))]
    /** @type {number[][]} */
    const times = hosts.map(() => [])
    for (let round = 0; round < ROUNDS * hosts.length; round++) {
      const side = (round + Math.floor(round / hosts.length)) % hosts.length
      times[side].push(await turn(hosts[side]))
    }
    for (const ctx of hosts) await ctx.fiber.dispose()
    const [bare, quick, slow] = times.map(median)
    /** @type {(time: number, to: number) => string} */
    const added = (time, to) => `${((time / to - 1) * 100).toFixed(1)}%`
    rows.push([modelMs, bare.toFixed(1), quick.toFixed(1), slow.toFixed(1), added(slow, quick), added(slow, bare)])
  }
  // The judge's lines must have been written for the times to count.
  statSync(join(folder, SLOW_FOLDER, 'backstop', 'audit.jsonl'))
  rmSync(folder, { recursive: true })
  printTable(['Model, ms a step', 'Without Backstop, ms', 'Quick disk, ms', 'Slow disk, ms', 'Added by the slow disk', 'Added in all'], rows)
}
