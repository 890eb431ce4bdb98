// The gate beside its peers: what it catches in recorded runs, and what a large call costs.
import assert from 'node:assert/strict'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import * as reminder from '@deepseek-ai/dsh-repeat-tool-reminder'
import { StuckDetector } from '../plugin/core.js'
import * as backstop from '../plugin/index.js'
import { readCorpus } from './corpus.js'
import { printTable } from './table.js'

/**
 * @typedef {Omit<Parameters<StuckDetector['record']>[0], 'step'>} Call
 * @typedef {{ source: string, label: string, stuckFrom: number, stuckTo: number, steps: Call[] }} Run
 * @typedef {{ steps: (Call & { step: number })[] }} Turn
 * @typedef {() => (call: Call, step: number) => boolean} Rule starts a run, and says of each call whether it trips
 * @typedef {(args: object, step: number) => unknown} Contender
 */

const LARGE_BYTES = 1 << 20
const ROUNDS = 31
const REPEATS_TO_TRIP = 3

/**
 * A peer's rule: it trips on this many tool errors, or identical calls in a row, and starts afresh.
 * @type {(maxErrors: number, maxRepeats: number) => Rule}
 */
const counting = (maxErrors, maxRepeats) => () => {
  let [errors, repeats] = [0, 0]
  /** @type {unknown} */
  let last
  return ({ tool, args, isError }) => {
    errors += isError ? 1 : 0
    repeats = isDeepStrictEqual([tool, args], last) ? repeats + 1 : 1
    const trips = errors >= maxErrors || repeats >= maxRepeats
    last = trips ? undefined : [tool, args]
    if (trips) errors = 0
    return trips
  }
}

/** @satisfies {Record<string, Rule>} */
const RULES = {
  Backstop() {
    const detector = new StuckDetector()
    return (call, step) => detector.record({ ...call, step }) !== null
  },
  'Any two tool errors or identical calls (strict)': counting(2, 2),
  "Three identical calls (dsh's reminder)": counting(Infinity, 3),
}

/**
 * @param {Run[]} runs
 * @param {Rule} rule
 */
function score(runs, rule) {
  const total = { stuck: 0, caught: 0, healthy: 0, interrupted: 0 }
  for (const { label, steps, stuckFrom, stuckTo } of runs) {
    const trips = steps.map(rule())
    if (label === 'stuck' || label === 'healthy') total[label] += 1
    if (label === 'stuck' && trips.slice(stuckFrom, stuckTo + 1).includes(true)) total.caught += 1
    if (label === 'healthy' && trips.includes(true)) total.interrupted += 1
  }
  return total
}

/**
 * The turns in which a rule trips. Calls with one `step` ran in parallel.
 * @param {Turn[]} turns
 * @param {Rule} rule
 */
function gated(turns, rule) {
  return turns.filter(({ steps }) => {
    const trips = rule()
    return steps.some(call => trips(call, call.step))
  })
}

/**
 * A row for each rule, and one for Backstop on each source of runs.
 * @param {string} corpusDir
 */
export function detection(corpusDir) {
  /** @type {Run[]} */
  const runs = readCorpus(corpusDir, 'runs')
  /** @type {Turn[]} */
  const turns = readCorpus(corpusDir, 'turns')
  /** @type {(name: string, some: Run[], rule: Rule) => string[]} */
  const row = (name, some, rule) => {
    const { caught, stuck, interrupted, healthy } = score(some, rule)
    return [name, `${caught} of ${stuck}`, `${interrupted} of ${healthy}`]
  }
  /** @type {(Pick<Run, 'steps'> & { outcome: string })[]} */
  const long = readCorpus(corpusDir, 'long')
  /** @type {(outcome: string, rule: Rule) => string} */
  const tripped = (outcome, rule) => {
    const some = long.filter(run => run.outcome === outcome)
    return `${some.filter(({ steps }) => steps.some(rule())).length} of ${some.length}`
  }
  const measures = ['Stuck runs caught', 'Healthy runs interrupted']
  const rows = Object.entries(RULES).map(([name, rule]) => [
    ...row(name, runs, rule),
    `${gated(turns, rule).length} of ${turns.length}`,
    tripped('resolved', rule),
    tripped('limit', rule),
  ])
  printTable(['Rule', ...measures, 'Real turns gated', 'Long solved runs interrupted', 'Runs cut off by a limit that trip'], rows)
  const bySource = Map.groupBy(runs, run => run.source.split(':')[0])
  printTable(['Backstop, by source', ...measures], [...bySource].map(([name, some]) => row(name, some, RULES.Backstop)))
}

/**
 * As many items as make 1 MB.
 * @template T
 * @param {(index: number) => T} item
 */
function fill(item) {
  /** @type {T[]} */
  const items = []
  for (let bytes = 0; bytes < LARGE_BYTES; bytes += Buffer.byteLength(JSON.stringify(items.at(-1)))) {
    items.push(item(items.length))
  }
  return items
}

const SHAPES = {
  'One ASCII string': () => ({ content: fill(n => `  const value${n} = compute("step", ${n})\n`).join('') }),
  'One Chinese string': () => ({ content: fill(n => `第 ${n} 行：这一段说明了程序如何处理用户的输入。\n`).join('') }),
  'Nested records': () => ({ rows: fill(n => ({ name: `item ${n}`, id: n, tags: ['a', 'b'], at: { y: n, x: true } })) }),
  'Small top-level keys': () => Object.fromEntries(fill(n => [`key${n}`, `value ${n}`])),
}

/**
 * A plugin's listeners by event, so that they can be timed without dsh's own work on the call.
 * @param {{ apply: Function }} plugin
 * @param {object} config
 */
function listenersOf(plugin, config) {
  /** @type {Map<string, Function>} */
  const listeners = new Map()
  const ignore = () => {}
  /** @type {(event: string, listener: Function) => () => void} A later listener only checks, once, that the hook fires. */
  const on = (event, listener) => {
    if (!listeners.has(event)) listeners.set(event, listener)
    return ignore
  }
  const fiber = { getEffects: () => [...listeners.values()] }
  plugin.apply({ on, fiber, get: ignore, effect: ignore, inject: ignore }, config)
  return (/** @type {string} */ event) => listeners.get(event) ?? assert.fail(`nothing listens to ${event}`)
}

/** Each takes a call, after an untimed `prepare` that begins its step. */
function contenders() {
  const theirs = listenersOf(reminder, reminder.Config({}))
  const ours = listenersOf(backstop, { auditFile: '', settingsFile: join(tmpdir(), 'backstop-bench', 'none.json') })
  const agent = { session: { id: 'bench', header: { version: 0 }, deriveMessages: () => [] } }
  const result = { isError: false, content: [{ type: 'text', text: 'Saved.' }] }
  const detector = new StuckDetector()
  /** @type {Contender} */
  const exec = (args, step) => ({ agent, callId: `call-${step}`, name: 'save', arguments: args })
  const { signal } = new AbortController()
  return {
    /** @param {number} step */
    prepare: step => ours('agent/pre-step')({ agent, messages: [], turn: 1, step, signal }, () => ({ kind: 'enter', messages: [] })),
    /** @type {Record<'reminder' | 'hooks' | 'record', Contender>} */
    timed: {
      reminder: (args, step) => theirs('tools/post-execute')(exec(args, step), result, () => ({ kind: 'accept' })),
      async hooks(args, step) {
        await ours('tools/pre-execute')(exec(args, step), () => ({ kind: 'allow' }))
        ours('tools/result')(exec(args, step), result)
      },
      record: (args, step) => detector.record({ step, tool: 'save', args, output: 'Saved.', isError: false }),
    },
  }
}

/** Each is a call and its 1 MB result. */
const RESULTS = {
  'A file that is read': () => ({ tool: 'read', args: { file_path: 'a.js' }, output: fill(n => `${n}: const value${n} = ${n}\n`).join('') }),
  'A build that passes': () => ({ tool: 'bash', args: { command: 'make' }, output: fill(n => `cc -c src/part${n}.c\n`).join('') }),
  'A build with an error on each line': () => ({
    tool: 'bash',
    args: { command: 'make' },
    output: `${fill(n => `src/part${n}.c:${n}:3: error: expected ${n} arguments, got 2\n`).join('')}[exit code: 2]`,
  }),
  'A Chinese log that fails': () => ({ tool: 'bash', args: { command: './run' }, output: `${fill(n => `第 ${n} 步已完成，用时 3 秒\n`).join('')}[exit code: 1]` }),
}

/** What the detector takes for a large result, beside the time that it takes to write that result as JSON, as dsh does for its log. */
function resultSpeed() {
  const rows = Object.entries(RESULTS).map(([name, shape]) => {
    const call = { ...shape(), step: 1, isError: false }
    const [theirs, ours] = [() => JSON.stringify(call), () => new StuckDetector().record(call)].map(run => {
      const times = Array.from({ length: ROUNDS }, () => {
        const start = performance.now()
        run()
        return performance.now() - start
      })
      return Math.min(...times)
    })
    return [name, ours.toFixed(2), (ours / theirs).toFixed(2)]
  })
  printTable(['1 MB of result', 'StuckDetector.record, ms', 'As a share of JSON.stringify'], rows)
}

export async function speed() {
  await argumentSpeed()
  resultSpeed()
}

/** The contenders take turns on each shape of 1 MB of arguments, and the best round counts. */
async function argumentSpeed() {
  const rows = []
  for (const [name, shape] of Object.entries(SHAPES)) {
    const { prepare, timed } = contenders()
    const args = shape()
    const samples = Object.values(timed).map(run => ({ run, best: Infinity }))
    for (let step = 1; step <= ROUNDS; step++) {
      await prepare(step)
      const json = JSON.stringify({ ...args, step })
      for (const sample of samples) {
        // Freshly parsed, as dsh hands them over.
        const parsed = JSON.parse(json)
        const start = performance.now()
        await sample.run(parsed, step)
        sample.best = Math.min(sample.best, performance.now() - start)
      }
    }
    // The plugin fails open, which would be quick too: it has to notice the last call made again and again.
    for (let again = 1; again <= REPEATS_TO_TRIP; again++) {
      await prepare(ROUNDS + again)
      await timed.hooks({ ...args, step: ROUNDS }, ROUNDS + again)
    }
    assert.equal((await prepare(ROUNDS + REPEATS_TO_TRIP + 1)).messages.length, 1, 'the gate did not see the calls')
    const [theirs, ...ours] = samples.map(({ best }) => best)
    rows.push([name, theirs.toFixed(2), ...ours.map(best => (best / theirs).toFixed(2))])
  }
  printTable(['1 MB of arguments', "dsh's reminder, ms", "The gate's hooks, as a share of that", 'StuckDetector.record'], rows)
}
