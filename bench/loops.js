// The breaker and its detector beside their peers: how fast, and how well.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { requireAddon } from '../plugin/addon.js'
import { Batch } from '../plugin/batches.js'
import { LoopDetector } from '../plugin/core.js'
import * as breaker from './loops/breaker.js'
import { cut, DELTA } from './loops/host.js'
import { SHAPES, stream } from './loops/streams.js'
import { geminiCli, ohMyPi } from './peers/index.js'
import { readCorpus } from './corpus.js'
import { printTable } from './table.js'

/**
 * @import { Detector } from './peers/index.js'
 * @typedef {{ label: string, channel: 'reasoning' | 'text', onset: number, sample?: string, source: string, text: string }} Output
 * @typedef {{ name: string, step: number, make: (output: Output) => Detector }} Entrant `step` is code points in a delta.
 */

const LENGTHS = [400, 4_000, 100_000]
/** The fastest round counts, since noise only ever adds time. */
const ROUNDS = 7
const CHARACTERS_A_ROUND = 100_000
/** The channel, as the addon numbers it. */
const REASONING = 0
const SPEEDS = ['Backstop, ns each', 'oh-my-pi, ns each', 'Times faster']

/** Unlike the wall clock, this stands still while other programs have the core. */
function cpuNanoseconds() {
  const { user, system } = process.cpuUsage()
  return (user + system) * 1e3
}

/**
 * Our time and oh-my-pi's for each character of `texts`, and their ratio. Ours is the plugin's own path: a new attempt
 * for each text, its batches, the calls into the addon, and the breaker with all its suspects. A question stays unanswered.
 * @param {string[]} texts
 * @param {Awaited<ReturnType<typeof ohMyPi>>} Theirs
 */
function race(texts, Theirs) {
  const streams = texts.map(text => cut(text, DELTA))
  const characters = DELTA * streams.reduce((sum, deltas) => sum + deltas.length, 0)
  const home = mkdtempSync(join(tmpdir(), 'backstop-bench-'))
  const backstop = new (requireAddon().Backstop)('{"auditFile": ""}', home)
  const conversation = backstop.open('bench', false, [])
  // Each has a loop of its own, so that neither call site sees two classes.
  /** @type {((deltas: string[]) => void)[]} */
  const feeds = [
    deltas => {
      const batch = new Batch()
      conversation.beginAttempt('mock', 'mock')
      for (const delta of deltas) {
        const seen = batch.hold(delta) ? null : batch.send(conversation, REASONING, delta)
        if (seen && 'code' in seen) throw new Error('A wrong cut would flatter our speed.')
      }
      batch.send(conversation, REASONING, '')
    },
    deltas => {
      const detector = new Theirs(true)
      for (const delta of deltas) detector.push(delta)
    },
  ]
  const best = feeds.map(() => Infinity)
  for (let round = 0; round < ROUNDS; round++) {
    feeds.forEach((feed, index) => {
      const start = cpuNanoseconds()
      for (const deltas of streams) feed(deltas)
      best[index] = Math.min(best[index], (cpuNanoseconds() - start) / characters)
    })
  }
  backstop.close()
  rmSync(home, { recursive: true })
  return [best[0].toFixed(1), best[1].toFixed(0), (best[1] / best[0]).toFixed(0)]
}

/** @param {{ files?: string }} [options] a folder whose files are played as `write` calls */
export async function speed({ files } = {}) {
  const Theirs = await ohMyPi()
  const rows = Object.entries(SHAPES).flatMap(([name, shape]) =>
    LENGTHS.map(length => [name, length, ...race(Array(CHARACTERS_A_ROUND / length).fill(stream(shape, length)), Theirs)]),
  )
  printTable(['Stream', 'Characters', ...SPEEDS], rows)
  await breaker.runaways()
  if (files) await breaker.files({ 'Files in the folder': breaker.filesIn(files) })
}

/**
 * @param {string} corpusDir
 * @param {{ gemini?: boolean }} [options] Gemini CLI takes minutes.
 */
export async function detection(corpusDir, { gemini = false } = {}) {
  /** @type {Output[]} */
  const outputs = readCorpus(corpusDir, 'text')
  const Theirs = await ohMyPi()
  /** @type {Entrant[]} */
  const entrants = [
    { name: 'LoopDetector', step: DELTA, make: output => new LoopDetector(output.channel) },
    { name: 'oh-my-pi, all rules', step: DELTA, make: () => new Theirs(true) },
    { name: 'oh-my-pi, exact cycles only', step: DELTA, make: () => new Theirs(false) },
  ]
  if (gemini) entrants.push({ name: 'Gemini CLI', step: 16, make: await geminiCli() })

  const results = entrants.map(entrant => outputs.map(output => play(entrant, output)))
  const measures = ['Loops caught', 'False alarms, ordinary', 'False alarms, hard', 'Mean waste']
  printTable(['Detector', ...measures], entrants.map(({ name }, index) => [name, ...score(results[index])]))
  const bySource = Map.groupBy(results[0], ({ output }) => output.source.split(':')[0])
  printTable(['LoopDetector, by source', ...measures], [...bySource].map(([source, played]) => [source, ...score(played)]))

  const healthy = results[0].filter(({ output, alarm }) => output.label === 'healthy' && output.channel === 'reasoning' && !alarm)
  printTable(['Stream', ...SPEEDS], [['Healthy reasoning (target: 50 times)', ...race(healthy.map(({ output }) => output.text), Theirs)]])

  await breaker.corpus(outputs)
  const steps = readCorpus(corpusDir, 'turns').flatMap(({ steps }) => steps)
  await breaker.files({ 'The calls in turns.jsonl.gz': steps.flatMap(({ tool, args }) => (tool === 'write' && args?.content) || []) })
}

/**
 * `fed` counts the code points given up to the alarm, so what a detector holds back counts against it.
 * @param {Entrant} entrant
 * @param {Output} output
 */
function play({ make, step }, output) {
  const detector = make(output)
  const deltas = cut(output.text, step)
  const index = deltas.findIndex(delta => detector.push(delta))
  return { output, alarm: index >= 0, fed: index >= 0 ? (index + 1) * step : [...output.text].length }
}

/** @param {ReturnType<typeof play>[]} played */
function score(played) {
  const { loop = [], ordinary = [], hard = [] } = Object.groupBy(played, ({ output }) => {
    if (output.label === 'loop') return 'loop'
    return output.sample === 'random' ? 'ordinary' : 'hard'
  })
  const waste = loop.reduce((sum, { output, fed }) => sum + Math.max(0, fed - output.onset), 0)
  const alarms = [loop, ordinary, hard].map(group => `${group.filter(({ alarm }) => alarm).length} of ${group.length}`)
  return [...alarms, loop.length > 0 ? Math.round(waste / loop.length) : '']
}
