// Usage: node bench/reviews.js CORPUS_DIR WORK_DIR [--part tuning|test]
//
// Plays the corpus's long runs with the gate in dry run, and puts each of its reviews to a model, by way of files.
// A prompt with no answer yet is written to WORK_DIR/NAME.prompt, and taken as `moving` for now. Have a model write its
// answer to NAME.answer, and run this again until none is missing: a `stuck` brings another review 20 steps later.
import { hash } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { requireAddon } from '../plugin/addon.js'
import { argumentsOf } from '../plugin/arguments.js'
import { readCorpus } from './corpus.js'

/** One run in this many may be looked at while the prompt is worked on. */
const TUNING_SHARE = 6
const OFF = { enabled: false }
const CONFIG = { auditFile: '', settingsFile: '', gate: { dryRun: true }, breaker: OFF, rescue: OFF, judge: OFF }

const { values, positionals: [corpusDir, workDir] } = parseArgs({ allowPositionals: true, options: { part: { type: 'string', default: 'test' } } })
mkdirSync(workDir, { recursive: true })
const backstop = new (requireAddon().Backstop)(JSON.stringify(CONFIG))
/** @type {number[]} */
const promptLengths = []
let missing = 0

/** @param {import('../native/index.cjs').SideCall} review */
function answer(review) {
  const { system, message } = /** @type {import('../native/index.cjs').Prompt} */ (review.nextPrompt([]))
  const prompt = `${system}\n\n${message}\n`
  const file = join(workDir, hash('sha1', prompt).slice(0, 10))
  const isAnswered = existsSync(`${file}.answer`)
  if (!isAnswered) writeFileSync(`${file}.prompt`, prompt)
  missing += Number(!isAnswered)
  promptLengths.push([...prompt].length)
  const text = isAnswered ? readFileSync(`${file}.answer`, 'utf8') : 'verdict=moving'
  review.read({ text, reasoning: '', finish: 'stop', inputTokens: 0, outputTokens: 0 })
}

/**
 * The gate's decisions on one run, up to the one that would have ended it.
 * @param {{ id: string, question: string, steps: any[] }} run
 */
function play({ id, question, steps }) {
  /** @type {{ action: string, reason: string, step: number, opinion?: boolean }[]} */
  const decisions = []
  backstop.listen(json => decisions.push(JSON.parse(json)))
  const conversation = backstop.open(id, false, [])
  for (let at = 0; at <= steps.length && decisions.at(-1)?.action !== 'halt'; at++) {
    const review = conversation.beginStep(1, at + 1, at === 0 ? [['user', question, null, null, null]] : [])
    if (review) {
      answer(review)
      conversation.conclude(review, 0, undefined, false)
    }
    if (at === steps.length) break
    const { text, tool, args, output, isError, exitCode } = steps[at]
    conversation.beginAttempt('bench', 'bench')
    conversation.endAttempt(text ?? '', '', true, 'tool-calls')
    conversation.observe(`call-${at}`, undefined, tool, argumentsOf(args), { output, isError: isError ?? false, exitCode: exitCode ?? undefined })
  }
  return decisions
}

const isForTuning = (/** @type {string} */ id) => hash('sha1', id, 'buffer')[0] % TUNING_SHARE === 0
const runs = readCorpus(corpusDir, 'long').filter(({ id }) => isForTuning(id) === (values.part === 'tuning'))
console.table(
  ['resolved', 'limit'].map(outcome => {
    const played = runs.filter(run => run.outcome === outcome).map(play)
    const reviews = played.flat().filter(({ action, reason, opinion }) => opinion !== undefined && (action === 'review' || reason !== 'review'))
    return {
      outcome,
      runs: played.length,
      reviews: reviews.length,
      'called stuck': reviews.filter(({ opinion }) => opinion).length,
      'runs with a stuck': played.filter(decisions => decisions.some(({ opinion }) => opinion)).length,
      'runs ended': played.filter(decisions => decisions.at(-1)?.action === 'halt').length,
    }
  }),
)
const mean = Math.round(promptLengths.reduce((sum, length) => sum + length) / promptLengths.length)
console.log(`Prompts have ${mean} characters on average, and at most ${Math.max(...promptLengths)}. Answers missing: ${missing}.`)
backstop.close()
