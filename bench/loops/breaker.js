// The whole breaker in dsh's loop, with a second opinion that is always right.
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promptMessage } from '../../plugin/host.js'
import { RUNAWAYS } from '../../testkit/repetition.js'
import { isAside, opinionText } from '../../testkit/script.js'
import { printTable } from '../table.js'
import { boot, chunksOf, DELTA, newAgent } from './host.js'

/**
 * @import { Output } from '../loops.js'
 * @import { Block } from './host.js'
 * @typedef {{ isCut: boolean, wasAsked: boolean, sent: number }} Outcome `sent` is the code points that the model got out.
 * @typedef {(block: Block, isLoop: (sent: number) => boolean) => Promise<Outcome>} Play
 */

/** The source, lock and data files of a folder... */
const FILE_NAME = /\.(?:[cm]?[jt]sx?|rs|py|go|java|c|h|cpp|css|html|sh|sql|md|lock|json|jsonl|csv|tsv|xml|ya?ml|toml)$/
/** ...that a model could write within dsh's default output limit. */
const LARGEST_FILE = 500_000
/** Of more files, an even sample of this many is played. */
const MOST_FILES = 2000

/** @param {(play: Play) => Promise<void>} measure */
async function withBreaker(measure) {
  const home = mkdtempSync(join(tmpdir(), 'backstop-bench-'))
  /** @type {Parameters<typeof boot>[0]} */
  let model = () => []
  const config = { auditFile: '', gate: { enabled: false }, rescue: { enabled: false }, judge: { enabled: false } }
  const ctx = await boot(request => model(request), { home, config })
  await measure(async (block, isLoop) => {
    const outcome = { isCut: true, wasAsked: false, sent: 0 }
    let attempts = 0
    model = function* (request) {
      outcome.wasAsked ||= isAside(request)
      if (isAside(request)) return yield* chunksOf([{ type: 'text', text: opinionText('', { stepsIn: isLoop(outcome.sent) }) }])
      if (attempts++ > 0) return yield* chunksOf([{ type: 'text', text: 'Done.' }])
      for (const chunk of chunksOf([block])) {
        if (chunk.type.endsWith('-delta')) outcome.sent += DELTA
        outcome.isCut = chunk.type !== 'finish'
        yield chunk
      }
    }
    const { agent, dispose } = await newAgent(ctx)
    agent.followup(promptMessage('Go ahead.'))
    await agent.whenIdle()
    await dispose()
    return outcome
  })
  await ctx.fiber.dispose()
  rmSync(home, { recursive: true })
}

/** @type {(outcomes: Outcome[], key: 'isCut' | 'wasAsked') => string} */
function share(outcomes, key) {
  const count = outcomes.filter(outcome => outcome[key]).length
  return `${count} of ${outcomes.length.toLocaleString('en')} (${((100 * count) / outcomes.length).toFixed(1)}%)`
}

/** @param {Output[]} outputs */
export const corpus = outputs =>
  withBreaker(async play => {
    const { loop = [], healthy = [] } = Object.groupBy(outputs, ({ label }) => label)
    const rows = []
    for (const [name, isEarlyLoop] of /** @type {const} */ ([['Stuck for every loop', true], ['Moving until the labelled onset', false]])) {
      const outcomes = []
      let waste = 0
      for (const { channel, text, onset } of loop) {
        const outcome = await play({ type: channel, text }, sent => isEarlyLoop || sent >= onset)
        waste += Math.max(0, outcome.sent - onset)
        outcomes.push(outcome)
      }
      rows.push([name, share(outcomes, 'isCut'), Math.round(waste / loop.length)])
    }
    printTable(['Opinion', 'Loops cut (target: 153 of 153)', 'Mean waste (target: 900)'], rows)

    /** @type {(Output & Outcome)[]} */
    const played = []
    for (const output of healthy) played.push({ ...output, ...(await play({ type: output.channel, text: output.text }, () => false)) })
    printTable(['Healthy outputs', 'Measured', 'Target'], [
      ['Replies cut', share(played.filter(({ channel }) => channel === 'text'), 'isCut'), 0],
      ['Reasonings cut', share(played.filter(({ channel }) => channel === 'reasoning'), 'isCut'), 2],
      ['Ordinary ones asked about', share(played.filter(({ sample }) => sample === 'random'), 'wasAsked'), '1%'],
      ['Hard ones asked about', share(played.filter(({ sample }) => sample !== 'random'), 'wasAsked'), '12%'],
    ])
  })

/** @param {Record<string, string[]>} sets the contents of files, by where they come from */
export const files = sets =>
  withBreaker(async play => {
    const rows = []
    for (const [name, texts] of Object.entries(sets)) {
      const outcomes = []
      for (const text of texts) outcomes.push(await play({ type: 'write', text }, () => false))
      rows.push([name, share(outcomes, 'wasAsked'), share(outcomes, 'isCut')])
    }
    printTable(['Content of a write call', 'Asked about (target: 2%)', 'Cut'], rows)
  })

/** @param {string} folder */
export function filesIn(folder) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true })
  const paths = entries.filter(entry => entry.isFile() && FILE_NAME.test(entry.name)).map(entry => join(entry.parentPath, entry.name))
  const small = paths.filter(path => statSync(path).size <= LARGEST_FILE).sort()
  if (small.length === 0) throw new Error(`There is no source, lock or data file in ${folder}.`)
  return small.filter((_, at) => at % Math.ceil(small.length / MOST_FILES) === 0).map(path => readFileSync(path, 'utf8'))
}

/** Made-up runaways need no corpus. The targets are 4,000 for a verbatim loop in a call and 25,000 for a counting table. */
export const runaways = () =>
  withBreaker(async play => {
    const rows = []
    for (const { id, text } of RUNAWAYS) {
      const outcomes = [await play({ type: 'text', text }, () => true), await play({ type: 'write', text }, () => true)]
      rows.push([id, ...outcomes.map(({ isCut, sent }) => (isCut ? sent : 'not cut'))])
    }
    printTable(['Runaway', 'Characters until the cut, in a reply', 'In a write call, as JSON'], rows)
  })
