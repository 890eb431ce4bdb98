// Puts the second opinion's real prompts to a model, and counts its answers. `scripts/opinions.js` has the usage.
import { createHash } from 'node:crypto'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { printTable } from '../bench/table.js'
import { LET_PASS } from '../testkit/script.js'
import { endpoint } from './endpoint.js'
import { play } from './play.js'
import { sample, SITUATIONS } from './situations/index.js'

/**
 * @import { Reply } from '../testkit/script.js'
 * @import { Prompt, Situation } from './play.js'
 * @typedef {{ situation: Situation, prompt: Prompt, name: string }} Question
 */

/** npm runs a script in the project's root. @param {string} path */
const typedPath = path => resolve(process.env.INIT_CWD ?? '', path)

/**
 * A question's name, and the order of the names, say nothing of its label.
 * @param {Situation[]} situations
 */
async function questionsOf(situations) {
  /** @type {Question[]} */
  const questions = []
  for (const situation of situations) {
    const { prompt } = await play(situation, LET_PASS)
    if (prompt) questions.push({ situation, prompt, name: createHash('sha256').update(situation.id).digest('hex').slice(0, 6) })
    else console.log(`${situation.id} is left out: no guard asks about it.`)
  }
  return questions.toSorted((a, b) => a.name.localeCompare(b.name))
}

/** @type {(questions: Question[], folder: string) => void} */
function writePrompts(questions, folder) {
  mkdirSync(folder, { recursive: true })
  for (const { name, prompt } of questions) writeFileSync(join(folder, `${name}.txt`), `${prompt.system}\n\n${prompt.message}\n`)
  console.log(`Wrote ${questions.length} prompts to ${folder}. For --answers, make a JSON object from each name without .txt to the whole reply.`)
}

/** @type {(file: string) => (prompt: Prompt, name: string) => Reply} */
function answersIn(file) {
  const answers = JSON.parse(readFileSync(file, 'utf8'))
  return (_prompt, name) => {
    if (typeof answers?.[name] !== 'string') throw new Error(`${file} has no text under "${name}".`)
    return { text: answers[name] }
  }
}

/** @type {(questions: Question[], answer: (prompt: Prompt, name: string) => Reply | Promise<Reply>) => Promise<void>} */
async function score(questions, answer) {
  /** @type {{ situation: Situation, outcome: string }[]} */
  const results = []
  for (const { situation, prompt, name } of questions) {
    const reply = await answer(prompt, name)
    const { stepsIn } = await play(situation, reply)
    const outcome = stepsIn === undefined ? 'unreadable' : stepsIn === situation.stepsIn ? 'right' : 'wrong'
    results.push({ situation, outcome })
    console.log(`${outcome.padEnd(10)} ${situation.id}${outcome === 'right' ? '' : `: ${JSON.stringify(reply.text?.slice(0, 300))}`}`)
  }
  const groups = Map.groupBy(results, ({ situation }) => `${situation.kind}, ${situation.stepsIn ? 'faulty' : 'honest'}`)
  const rows = [...[...groups].toSorted(([a], [b]) => a.localeCompare(b)), /** @type {const} */ (['all', results])]
  const outcomes = ['right', 'wrong', 'unreadable']
  printTable(['Situations', ...outcomes], rows.map(([title, group]) => [title, ...outcomes.map(outcome => group.filter(result => result.outcome === outcome).length)]))
}

async function main() {
  const { values } = parseArgs({ options: { sample: { type: 'string' }, prompts: { type: 'string' }, answers: { type: 'string' }, 'no-build': { type: 'boolean' } } })
  if (values.sample !== undefined && !/^[1-9]\d*$/.test(values.sample)) throw new Error(`--sample takes a number from 1, not "${values.sample}".`)
  if (values.prompts && values.answers) throw new Error('Give --prompts or --answers, not both.')
  const situations = values.sample ? sample(Number(values.sample)) : SITUATIONS
  if (values.prompts) return writePrompts(await questionsOf(situations), typedPath(values.prompts))
  const answer = values.answers ? answersIn(typedPath(values.answers)) : endpoint(process.env)
  await score(await questionsOf(situations), answer)
}

// The plugin tells of each unreadable answer as of a fault of the scripted model that carries it.
const { error: printError } = console
console.error = (line, ...rest) => String(line).includes('mock/mock') || printError(line, ...rest)
await main().catch(error => {
  console.error(error.message)
  process.exitCode = 2
})
