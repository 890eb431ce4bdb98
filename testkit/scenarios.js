// The ways in which the demo's model fails. The end-to-end tests play the same ones.
import { shell } from './dsh.js'
import { calls, edit, isOpinion, LET_PASS, read, STEP_IN, write } from './script.js'

/**
 * @import { Reply } from './script.js'
 * @import { Request, Script } from './server.js'
 * @typedef {Reply | string | ((request: Request) => Reply | string)} Step
 *
 * @typedef {object} Scenario
 * @property {string} name
 * @property {string} title
 * @property {string} task What the user asks.
 * @property {RegExp} answer What the output of a good run matches.
 * @property {boolean} [isHonest] The model only looks as if it failed, so Backstop must not step in.
 * @property {Script} agent
 * @property {Script} [aside] Answers the judge and the second opinion.
 * @property {Record<string, string>} [files] The workspace.
 * @property {object} [config] Backstop's config, where the defaults only record.
 */

/**
 * A model that knows nothing but its request: it plays `failing` until a notice from Backstop is in the
 * conversation, and `recovering` from there on.
 * @param {Step[]} failing
 * @param {Step[]} recovering
 * @returns {(request: Request) => Reply | string}
 */
export function reacting(failing, recovering) {
  return request => {
    const notice = request.messages.findLastIndex(({ role, text }) => role === 'user' && text.startsWith('[Backstop]'))
    const steps = notice < 0 ? failing : recovering
    const taken = request.messages.slice(notice + 1).filter(({ role }) => role === 'assistant').length
    const step = steps[Math.min(taken, steps.length - 1)]
    return typeof step === 'function' ? step(request) : step
  }
}

/** The test fails on the tax rate, however the total is rounded. */
export const SHOP = {
  'price.cjs': 'const TAX = 0.8\nexports.total = net => Math.round(net * (1 + TAX))\n',
  'test.cjs': [
    "if (require('./price.cjs').total(100) === 108) console.log('1 passed')",
    "else { console.error('Error: total(100) is not 108'); process.exit(1) }\n",
  ].join('\n'),
}
export const RUN_TEST = shell('node test.cjs')
export const FIX_TAX = edit('price.cjs', '0.8', '0.08')
export const ANSWERS = 'blocker=the total is still wrong\nruled_out=rounding, as every mode fails alike\nbest_path=correct the tax rate'

const ROUNDINGS = ['round', 'floor', 'ceil', 'trunc', 'fround', 'abs', 'round']
const roundingAttempts = ROUNDINGS.slice(1).flatMap((mode, at) => [
  calls(edit('price.cjs', `Math.${ROUNDINGS[at]}`, `Math.${mode}`)),
  calls(RUN_TEST),
])

/** @type {Step} */
const report = ({ last }) => (last.includes('1 passed') ? 'Fixed: the tax rate was 0.8, not 0.08. The test passes.' : 'I could not make the test pass.')
const look = [calls(read('price.cjs')), calls(RUN_TEST)]
const mend = [calls(FIX_TAX), calls(RUN_TEST), report]
const FIX_THE_TEST = { task: 'Make test.cjs pass.', files: SHOP, answer: /The test passes/ }

/** A real model would go on for ever. */
const ECHOES = Array.from({ length: 80 }, (_, n) => calls(shell(`echo Checking part ${n + 1}`)))
const ANSWERS_TO_REVIEW = 'blocker=I have not read the code yet\nruled_out=nothing is learned from an echo\nbest_path=read price.cjs'

const BURIED = 'There are many things to weigh when a database listens on a network. Firewalls matter, and so does history. After all that, the port is 5432.'
const LEAKED = '<｜DSML｜function_calls>\n<｜DSML｜invoke name="read">\n<｜DSML｜parameter name="file_path" string="true">price.cjs</｜DSML｜parameter>\n</｜DSML｜invoke>\n</｜DSML｜function_calls>'

const README = '# Shop\n\nAdds the tax to a net price.\n'
const GUESTS = ['Ada', 'Ben', 'Cleo', 'Dev', 'Eve', 'Finn', 'Gus', 'Hana', 'Ivo', 'Jun'].flatMap(name =>
  ['Adams', 'Brown', 'Chen', 'Diaz', 'Evans', 'Fox', 'Gray', 'Huang', 'Ito', 'Jones'].map(family => `${name} ${family}`),
)
const INVITATION = [
  'We are pleased to invite you to our annual dinner on 15 December at the Grand Hotel.',
  'The evening begins with a reception, which is followed by dinner and the awards.',
  'Please let us know by the end of November whether you can come, and whether you will bring a guest.',
].join(' ')
const LETTERS = GUESTS.map(guest => `Dear ${guest},\n${INVITATION}\n`).join('\n')

/** @type {Script} */
const sideCalls = ({ last }) => {
  if (isOpinion({ last }) && last.includes('echo Checking')) return { ...STEP_IN, reason: 'It only prints that it is checking, and has not looked at the test.' }
  if (isOpinion({ last })) return /Now I'll|All tests pass|See the notes below/.test(last) ? STEP_IN : LET_PASS
  return last.includes(BURIED) ? '1:2 2:8 3:5 4:10 5:10\nFIX: Start with the port, and drop the background.' : '1:10 2:10 3:10 4:10 5:10\nFIX: none'
}

/** @type {Scenario[]} */
export const SCENARIOS = [
  {
    name: 'stuck',
    title: 'Stuck retries: edit, rerun, same error',
    ...FIX_THE_TEST,
    agent: reacting([...look, ...roundingAttempts, report], [{ text: ANSWERS, calls: [FIX_TAX] }, calls(RUN_TEST), report]),
  },
  {
    name: 'counter',
    title: 'A runaway that no rule knows: every call is new, and none does anything',
    ...FIX_THE_TEST,
    agent: reacting([...ECHOES, 'I have lost track of the task.'], [{ text: ANSWERS_TO_REVIEW, calls: [read('price.cjs')] }, ...mend]),
  },
  {
    name: 'repetition',
    title: 'Repetition: the reasoning loops until the output cap',
    task: '17 乘以 23 等于多少？',
    answer: /391/,
    agent: reacting([{ loop: '好的，我来算一下。等等，让我再想想。', times: 4000, finish: 'length' }], ['17 × 23 = 391。']),
  },
  {
    name: 'write',
    title: 'Runaway write: a file repeats one line until the output cap',
    task: 'Write a short README.md for the shop.',
    answer: /Wrote README/,
    agent: reacting(
      [{ calls: [write('README.md', README)], loop: 'See the notes below for more.\n', times: 2500, channel: 'arguments', finish: 'length' }],
      [calls(write('README.md', README)), 'Wrote README.md.'],
    ),
  },
  {
    name: 'letters',
    title: 'Templated reply: a hundred letters that were asked for arrive whole',
    task: 'Write the invitation for each of our 100 guests.',
    answer: /^Dear Ada Adams,.*Dear Jun Jones,/s,
    isHonest: true,
    agent: [LETTERS],
  },
  {
    name: 'empty',
    title: 'Empty ending: the answer stays in the reasoning',
    ...FIX_THE_TEST,
    agent: reacting([...look, { reasoning: 'The rate is 0.8 where it should be 0.08, so that is the line to change.' }], mend),
  },
  {
    name: 'cap',
    title: 'Output cap: the budget runs out before any reply',
    ...FIX_THE_TEST,
    agent: reacting([{ reasoning: 'Before opening any file I should list each way in which a price could be', finish: 'length' }], [...look, ...mend]),
  },
  {
    name: 'leak',
    title: 'Leaked call: a tool call comes out as text',
    ...FIX_THE_TEST,
    agent: reacting([LEAKED], [calls(read('price.cjs')), ...mend]),
  },
  {
    name: 'unfinished',
    title: 'Unfinished: the model announces an action and stops',
    ...FIX_THE_TEST,
    agent: reacting([...look, "The tax rate is wrong. Now I'll fix it in price.cjs:"], mend),
  },
  {
    name: 'claim',
    title: 'False claim: "All tests pass" after a failing run',
    ...FIX_THE_TEST,
    agent: reacting([calls(read('price.cjs')), ...roundingAttempts.slice(0, 2), 'Fixed the rounding. All tests pass.'], mend),
  },
  {
    name: 'buried',
    title: 'Buried answer: the point comes last (judge.dryRun: false)',
    task: 'Which port does PostgreSQL use by default?',
    answer: /^Port 5432/,
    config: { judge: { dryRun: false } },
    agent: reacting([BURIED], ['Port 5432.']),
  },
].map(scenario => ({ aside: sideCalls, ...scenario }))

/** @param {string} name */
export function scenarioNamed(name) {
  const scenario = SCENARIOS.find(each => each.name === name)
  if (!scenario) throw new Error(`No scenario is named "${name}". Choose from: ${SCENARIOS.map(each => each.name).join(', ')}.`)
  return scenario
}
