// The two promises, as episodes: an honest agent always finishes, and any endless run ends within the bounds of docs/gate.md.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setImmediate as tick } from 'node:timers/promises'
import { answers, honest, isAsked, isLastWord } from '../../../testkit/agents.js'
import { LET_PASS, message, STEP_IN } from '../../../testkit/script.js'
import { endlessCalls, run, write } from './endless.js'
import { ROUTE, startHost } from './host.js'

/** Ways in which there is no opinion to be had. */
const NO_OPINION = [{ aside: [{ status: 500 }] }, { aside: ['Hard to say.'] }, { aside: [{ hang: true }] }, { config: { secondOpinion: false } }]
const NAMES = 'Ada Bo Cyd Dov Eli Fay Gus Hal Ida Jo Kit Lev'.split(' ')

const list = (length, item) => Array.from({ length }, (_, n) => item(n)).flat()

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

/** A runaway ends within so many steps of its onset, and one that only waits within four times as many. */
const MOST_STEPS = 85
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
  const opinion = random.pick('moving', 'one stuck in a row', 'none')
  const kinds = Object.keys(HONEST).filter(() => random.chance(0.4))
  const reply = random.pick(...REPLIES)(random)
  const model = honest(kinds.flatMap(kind => HONEST[kind](random, opinion === 'none' ? 16 : 40)), reply)
  // The agent waits for any review but the regular one, and the breaker asks only about the last reply.
  let [isInStep, saidStuck] = [false, false]
  const aside = () => {
    saidStuck = opinion !== 'moving' && !saidStuck && isInStep && model.left() > 0
    return saidStuck ? STEP_IN : LET_PASS
  }
  const options = opinion === 'none' ? random.pick(...NO_OPINION) : { aside }
  return withHost(random, { ...model, ...options }, async (agent, ctx) => {
    ctx.on('agent/pre-step', (_, next) => ((isInStep = false), next()), { prepend: true })
    ctx.on('agent/request', (_, next) => ((isInStep = true), next()))
    await ask(agent)
    const [end, said] = [endOf(agent, count), agent.session.deriveMessages().at(-1).content.at(-1).text]
    count(`promise: honest work finished, with reviews that say ${opinion}`)
    return end === 'completed' && model.left() === 0 && said === reply ? [] : [`honest work (${kinds}; ${opinion}) ended as ${end}, with ${model.left()} calls left`]
  })
}

/** An agent that works for a while and then never stops: in one turn, or in rounds of a goal or a wake-up. */
export function playRunaway(random, count) {
  const [onset, answering, { callAt, waits }] = [random.pick(0, random.between(0, 100)), random.pick(...Object.keys(ANSWERING)), endlessCalls(random)]
  const rounds = random.weighted({ none: 4, goal: 1, 'wake-ups': 1 })
  const [roundSteps, seesIt] = [random.between(1, 12), random.chance(0.7)]
  const limit = seesIt ? 2000 : onset + random.between(1, 150)
  let [steps, ran] = [0, 0]
  const next = () => (ran < onset ? write(`part${ran}.js`, `part ${ran}`) : callAt(ran - onset))
  const execute = () => {
    const { output, isError } = next()
    ran++
    if (isError) throw new Error(output)
    return output
  }
  const tools = Object.fromEntries(['bash', 'write', 'read', 'glob', 'mcp__status'].map(tool => [tool, execute]))
  const agent = (request, index) => {
    steps++
    if (isLastWord(request)) return 'I am stuck.'
    const text = isAsked(request) ? ANSWERING[answering](index) : ''
    const endsRound = rounds !== 'none' && ran >= onset && steps % roundSteps === 0
    return endsRound ? `${text}\n${random.pick(...NAMES)} has more to do.` : { text, calls: [[next().tool, next().args]] }
  }
  const anyAnswer = () => random.pick(LET_PASS, LET_PASS, LET_PASS, STEP_IN, 'Hard to say.', { status: 400 })
  const aside = seesIt ? () => (ran > onset || steps > onset ? STEP_IN : LET_PASS) : anyAnswer
  return withHost(random, { tools, agent, aside, config: { limits: { steps: limit }, rescue: { enabled: false } } }, async (runner, { goals }) => {
    if (rounds === 'goal') goals.create(runner, { objective: 'A green build', maxGoalRounds: 2000 })
    else await ask(runner)
    const isOver = () => runner.status === 'idle' && dataOf(runner, 'turn/end').at(-1)?.reason.error
    while (!isOver()) {
      if (rounds === 'wake-ups' && runner.status === 'idle') runner.followup(message('A job has finished.', { kind: 'tool-jobs' }))
      await Promise.all([runner.whenIdle(), tick()])
    }
    const [end, made] = [endOf(runner, count), steps]
    runner.followup(message('Another job has finished.', { kind: 'tool-jobs' }))
    await runner.whenIdle()
    const most = seesIt ? onset + MOST_STEPS * (waits ? 4 : 1) : limit + 1
    count(`promise: a runaway ended, with ${seesIt ? 'reviews that see it' : 'any answers'}, as ${end}`)
    const isRight = (end === 'BACKSTOP_STUCK' || (end === 'BACKSTOP_LIMIT' && !seesIt)) && made <= most && steps === made
    return isRight ? [] : [`a runaway from step ${onset} (rounds: ${rounds}; answers: ${answering}) ended as ${end} after ${made} steps and ${steps - made} more, and not within ${most}`]
  })
}
