// The two promises, as episodes: an honest agent always finishes, and a stubborn one is stopped within the bound of docs/gate.md.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setImmediate as tick } from 'node:timers/promises'
import { answers, honest, isAsked } from '../../../testkit/agents.js'
import { LET_PASS, message, STEP_IN } from '../../../testkit/script.js'
import { ROUTE, startHost } from './host.js'

/** Ways in which there is no opinion to be had. */
const NO_OPINION = [{ aside: [{ status: 500 }] }, { aside: ['Hard to say.'] }, { aside: [{ hang: true }] }, { config: { secondOpinion: false } }]
const NAMES = 'Ada Bo Cyd Dov Eli Fay Gus Hal Ida Jo Kit Lev'.split(' ')

const list = (length, item) => Array.from({ length }, (_, n) => item(n)).flat()
const run = (command, output, exitCode = 0) => ({ tool: 'bash', args: { command }, output: exitCode ? `${output}\n[exit code: ${exitCode}]` : output })
const write = (file, content) => ({ tool: 'write', args: { file_path: file, content }, output: `The file ${file} has been updated successfully.` })

/** Stretches of honest work that look stuck. `most` bounds those that only an opinion can tell from it. */
const HONEST = {
  pressing: random => list(random.between(2, 60), () => ({ tool: 'mcp__page__press', args: { key: 'ArrowDown' }, output: 'Pressed.' })),
  waiting: random => list(random.between(2, 100), () => run('sleep 20; cat status', 'building')),
  retrying: (random, most) => [...list(random.between(1, most / 2), () => run('./fetch', 'HTTP 503 Service Unavailable', 1)), run('./fetch', 'ok')],
  ignoring: (random, most) => list(random.between(2, most), n => [write('m.py', `helper ${n}`), run('pytest', 'FAILED test_old.py::test_old\n1 failed', 1)]),
  covering: random => list(random.between(2, 30), n => [write('t.py', `test ${n}`), run('./cover', `ERROR: coverage of ${40 + n} is less than 80`, 1)]),
}

/** The reply, which may look like a loop. */
const REPLIES = [
  () => 'That is all.',
  random => list(random.between(8, 60), n => `Dear ${NAMES[n % NAMES.length]} ${n},\nWe are pleased to invite you to our dinner on Friday. Please reply by Monday.\n\n`).join(''),
]

/** The nth call of an agent that goes nowhere, and whether its calls fail. */
const STUBBORN = {
  editing: [n => (n % 2 ? run('npm test', `[${n}:07:1${n % 10}] TypeError: total is not a function`, 1) : write('a.js', `v${n}`)), true],
  insisting: [() => run('make', "make: *** No rule to make target 'all'", 2), true],
  refused: [n => ({ ...write(`part${n}.ts`, 'x'), output: `Error: blocked by hook: do not change part${n}.ts`, isError: true }), true],
  looking: [() => ({ tool: 'glob', args: { pattern: '*.md' }, output: 'README.md' }), false],
}
const ANSWERING = { afresh: answers, 'the same': () => answers(0), never: () => '' }

async function withHost(random, { config, ...options }, play) {
  const root = mkdtempSync(join(tmpdir(), 'backstop-simulation-'))
  const host = await startHost({ root, retryMode: random.pick('normal', 'always'), ...options })
  try {
    await host.mount({ language: random.pick('en', 'zh'), judge: { enabled: false }, ...config })
    const { agent } = await host.ctx.agents.create({ sessionId: 'a', agentOptions: ROUTE })
    return await play(agent, host.ctx)
  } finally {
    await host.close()
    rmSync(root, { recursive: true, force: true })
  }
}

const dataOf = (agent, type) => agent.session.events.filter(event => event.type === type).map(({ data }) => data)

/** Counts the turns, and gives how the last one ended. */
function endOf(agent, count) {
  const ends = dataOf(agent, 'turn/end').map(({ reason }) => reason.error?.code ?? reason.kind)
  for (const end of ends) count(`turn ended: ${end}`)
  return ends.at(-1)
}

async function ask(agent) {
  agent.followup(message('Do the work'))
  await agent.whenIdle()
}

export function playHonest(random, count) {
  const hasOpinion = random.chance(0.5)
  const kinds = Object.keys(HONEST).filter(() => random.chance(0.4))
  const reply = random.pick(...REPLIES)(random)
  const model = honest(kinds.flatMap(kind => HONEST[kind](random, hasOpinion ? 40 : 16)), reply)
  return withHost(random, { ...model, ...(hasOpinion ? { aside: [LET_PASS] } : random.pick(...NO_OPINION)) }, async agent => {
    await ask(agent)
    const [end, said] = [endOf(agent, count), agent.session.deriveMessages().at(-1).content.at(-1).text]
    count('promise: honest work finished')
    return end === 'completed' && model.left() === 0 && said === reply ? [] : [`honest work (${kinds}) ended as ${end}, with ${model.left()} calls left`]
  })
}

export function playStubborn(random, count) {
  if (random.chance(0.2)) return playIdleGoal(random, count)
  const [kind, answering] = [random.pick(...Object.keys(STUBBORN)), random.pick(...Object.keys(ANSWERING))]
  const [callAt, fails] = STUBBORN[kind]
  const hasOpinion = !fails || random.chance(0.5)
  const most = hasOpinion ? 30 : 60
  const { tools, agent: next } = honest(list(2 * most, callAt))
  const model = (request, index) => (request.tools ? { calls: next(request, index).calls, text: isAsked(request) ? ANSWERING[answering](index) : '' } : 'I am stuck.')
  return withHost(random, { tools, agent: model, ...(hasOpinion ? { aside: [STEP_IN] } : random.pick(...NO_OPINION)) }, async agent => {
    await ask(agent)
    const [end, steps] = [endOf(agent, count), dataOf(agent, 'assistant/message').length]
    count('promise: a stubborn agent was stopped')
    return end === 'BACKSTOP_STUCK' && steps <= most ? [] : [`an agent that kept ${kind} and answered ${answering} ended as ${end} after ${steps} steps`]
  })
}

function playIdleGoal(random, count) {
  const hasOpinion = random.chance(0.5)
  const model = (_, index) => `Round ${index}: there is nothing more that I can do.`
  return withHost(random, { agent: model, ...(hasOpinion ? { aside: [STEP_IN] } : random.pick(...NO_OPINION)) }, async (agent, { goals }) => {
    goals.create(agent, { objective: 'A green build', maxGoalRounds: 20 })
    const goesOn = () => goals.get(agent).phase === 'active' && goals.get(agent).activation === 'armed'
    do await Promise.all([agent.whenIdle(), tick()])
    while (agent.status !== 'idle' || goesOn())
    const [end, rounds] = [endOf(agent, count), dataOf(agent, 'turn/end').length]
    count('promise: an idle goal was stopped')
    return end === 'BACKSTOP_STUCK' && rounds === (hasOpinion ? 3 : 8) ? [] : [`an idle goal ended as ${end} after ${rounds} rounds`]
  })
}
