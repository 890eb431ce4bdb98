// The second promise: a run that goes nowhere ends, and the user is told why.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { answers, commands, isAsked, isLastWord } from '../../testkit/agents.js'
import { bash, calls, LET_PASS, message, read, start, STEP_IN, until } from '../../testkit/loop.js'

const FAILURE = 'TypeError: total is not a function'
const LAST_WORD = 'I tried several edits, and total is still undefined. Where is it meant to come from?'
const GOAL = { kind: 'goal' }
const isDenial = ({ text, isError }) => isError && text.includes('Backstop')
const codes = run => run.ends.map(({ kind, error }) => error?.code ?? kind)
const decisions = (run, action) => run.audit().filter(line => line.action === action)

/** Edit, rerun, same error, for ever. It answers when asked, and `pausesAt` the steps where it only reports. */
function flailing(t, { answer = answers, pausesAt = () => false, ...options } = {}) {
  let moves = 0
  const agent = (request, index) => {
    if (isLastWord(request)) return LAST_WORD
    if (pausesAt(index)) return `Report ${index}.`
    const call = moves++ % 2 ? bash('npm test') : ['write', { file_path: 'a.js', content: `v${moves}` }]
    return { text: isAsked(request) ? answer(index) : '', calls: [call] }
  }
  const host = { agent, shell: [{ stderr: FAILURE, exitCode: 1 }], tools: { write: () => 'Written.' }, aside: [STEP_IN] }
  return start(t, { ...host, ...options, config: { judge: { enabled: false }, ...options.config } })
}

test('on a stuck at the third trip the model gets a last word, and the turn ends with the reason', async t => {
  const run = await flailing(t)
  await run.say('Make the tests pass')
  assert.ok(run.requests.agent.length <= 30, `${run.requests.agent.length} steps`)
  assert.deepEqual([codes(run), run.replies.at(-1), run.requests.aside.length], [['BACKSTOP_STUCK'], LAST_WORD, 1])
  assert.match(run.requests.agent.at(-1).last, /Tell the user what you did and tried/)
  assert.match(run.ends[0].error.message, new RegExp(`9 attempts.*${FAILURE}.*It brings the request no closer`))
  assert.deepEqual(decisions(run, 'halt').map(({ trips, opinion, calls: made }) => [trips, opinion, made]), [[3, true, 1]])
})

test('the second trip gives the true number of attempts and quotes the earlier plan', async t => {
  const run = await flailing(t)
  await run.say('Make the tests pass')
  assert.match(run.notices[0].text, /3 attempts/)
  assert.match(run.notices[1].text, /6 attempts[^]*earlier plan was "plan 6"/)
})

test('repeated answers are denied once, and the model goes on to its third trip', async t => {
  const run = await flailing(t, { answer: () => 'blocker=yes ruled_out=that best_path=continue' })
  await run.say('Make the tests pass')
  assert.deepEqual([codes(run), decisions(run, 'deny').map(({ reason }) => reason), decisions(run, 'halt')[0].trips], [['BACKSTOP_STUCK'], ['same-answers'], 3])
})

for (const [name, options] of Object.entries({ fails: { aside: [{ status: 400 }] }, babbles: { aside: ['Hard to say.'] }, 'is off': { config: { secondOpinion: false } } })) {
  test(`when the opinion ${name}, a problem ends the turn once it has lasted 100 steps`, async t => {
    const run = await flailing(t, options)
    await run.say('Make the tests pass')
    const steps = run.requests.agent.length
    assert.ok(steps > 100 && steps <= 112, `${steps} steps`)
    assert.deepEqual([codes(run), run.replies.at(-1), run.notices.length], [['BACKSTOP_STUCK'], LAST_WORD, 3])
  })
}

test('a moving is not final', async t => {
  const run = await flailing(t, { aside: [LET_PASS, LET_PASS, STEP_IN] })
  await run.say('Make the tests pass')
  assert.deepEqual([codes(run), decisions(run, 'halt')[0].trips], [['BACKSTOP_STUCK'], 12])
})

test('"continue" after a halt gives as long again', async t => {
  const run = await flailing(t)
  await run.say('Make the tests pass')
  await run.say('continue')
  assert.deepEqual(decisions(run, 'halt').map(({ trips }) => trips), [3, 6])
})

test('a tool that is never denied is stopped too, and a call in the last step does not run', async t => {
  const run = await start(t, { files: { a: 'same' }, agent: [calls(read('a'))], aside: [STEP_IN] })
  await run.say('Look at a')
  assert.deepEqual([codes(run), run.results.filter(isDenial).length, isDenial(run.results.at(-1))], [['BACKSTOP_STUCK'], 1, true])
})

test('a cancel during the opinion ends the wait, and nothing is sent', async t => {
  const run = await flailing(t, { aside: [{ hang: true }] })
  run.agent.followup(message('Make the tests pass'))
  await until(() => run.requests.aside.length > 0)
  run.cancel()
  await run.agent.whenIdle()
  assert.deepEqual([codes(run), run.notices.length, decisions(run, 'halt')], [['aborted'], 2, []])
})

test('a dry run records the ending and changes nothing', async t => {
  const run = await flailing(t, { pausesAt: index => index === 26, config: { gate: { dryRun: true } } })
  await run.say('Make the tests pass')
  assert.deepEqual([codes(run), run.notices, decisions(run, 'halt').map(({ dryRun }) => dryRun)], [['completed'], [], [true]])
})

for (const [text, source] of [['Round', GOAL], ['A subagent is done', { kind: 'plugin', plugin: 'other' }], ['continue'], ['继续'], ['', { kind: 'retry' }]]) {
  test(`the count is kept through ${source?.kind ?? text}`, async t => {
    const run = await flailing(t, { pausesAt: index => index % 5 === 4 })
    await run.say('Make the tests pass')
    for (let round = 0; round < 8 && !run.ends.at(-1).error; round++) await run.say(text, source)
    assert.deepEqual([codes(run).at(-1), decisions(run, 'halt')[0].trips], ['BACKSTOP_STUCK', 3])
    if (source !== GOAL) assert.match(run.requests.aside[0].last, /Make the tests pass/)
  })
}

test('a new request clears the count', async t => {
  const run = await flailing(t, { pausesAt: index => index % 9 === 8 })
  for (let request = 0; request < 5; request++) await run.say('Try another way')
  assert.deepEqual(decisions(run, 'trip').map(({ trips }) => trips), [1, 1, 1, 1, 1])
})

for (const [operation, trips] of [['create', [1, 2, 1]], ['edit', [1, 2, 1]], ['resume', [1, 2, 3]]]) {
  test(`a person's "${operation}" of a goal ${trips.at(-1) === 1 ? 'is a new request' : 'keeps the count'}`, async t => {
    const run = await flailing(t, { pausesAt: index => index === 14 || index === 23 })
    await run.say('Make the tests pass')
    run.ctx.emit('goal/changed', { agent: run.agent, change: { operation } })
    await run.say('Upgrade the library that the tests need', GOAL)
    assert.deepEqual(run.audit().flatMap(line => line.trips ?? []), trips)
    assert.equal(codes(run).at(-1), trips.at(-1) === 1 ? 'completed' : 'BACKSTOP_STUCK')
  })
}

test('a bare "continue" lifts a denial', async t => {
  const rerun = calls(bash('npm test'))
  const run = await flailing(t, { agent: [rerun, rerun, rerun, 'I am blocked.', rerun, 'Done.'] })
  await run.say('Make the tests pass')
  await run.say('继续')
  assert.deepEqual(run.results.map(isDenial), [false, false, true, false])
})

test('a failure that comes as a job notice counts', async t => {
  const launch = n => calls(['write', { file_path: 'a.js', content: `v${n}` }])
  const run = await flailing(t, { agent: (_, index) => (index % 2 ? 'Waiting for the tests.' : launch(index)) })
  await run.say('Make the tests pass')
  for (const id of [1, 2, 3]) await run.say(`background job bash-${id} (bash: npm test) finished [status: completed, exit code: 1]. Output:\n${FAILURE}`, { kind: 'tool-jobs' })
  assert.match(run.notices[0].text, new RegExp(`3 attempts[^]*${FAILURE}`))
})

const IDLE = {
  'the same reply': ['Nothing more to do.'],
  'a reply that only counts the rounds': (_, index) => `第 ${index} 轮：没有需要做的事。`,
  'the same look and reply': (_, index) => (index % 2 ? 'Nothing more to do.' : calls(['get_goal', {}])),
}

async function rounds(t, agent, aside, most = 20) {
  let round = 0
  const run = await flailing(t, { agent, aside, tools: { get_goal: () => `active, round ${round}` } })
  while (round++ < most && !run.ends.at(-1)?.error) await run.say(`Round ${round}`, GOAL)
  return run
}

for (const [name, agent] of Object.entries(IDLE)) {
  test(`goal rounds with ${name} end on a yes, and keep their reply`, async t => {
    const run = await rounds(t, agent, [STEP_IN])
    assert.ok(run.ends.length <= 4, `${run.ends.length} rounds`)
    assert.deepEqual([codes(run).at(-1), run.replies.filter(Boolean).length], ['BACKSTOP_STUCK', run.ends.length])
    assert.match(run.ends.at(-1).error.message, /3 automatic rounds/)
  })
}

test('idle rounds go on after a moving, and with no answer end after 100 steps', async t => {
  const run = await rounds(t, IDLE['the same reply'], [LET_PASS])
  assert.deepEqual([run.ends.length, run.notices, decisions(run, 'pass').map(({ count }) => count)], [20, [], [3, 6, 12]])
  const unanswered = await rounds(t, IDLE['the same reply'], [{ status: 400 }], 150)
  assert.deepEqual([unanswered.ends.length, codes(unanswered).at(-1)], [102, 'BACKSTOP_STUCK'])
})

test('/backstop unlock excuses the problem from the rules, and not from reviews', async t => {
  const { plugins, type } = commands()
  const run = await flailing(t, { plugins })
  await run.say('Make the tests pass')
  const earlier = run.audit().length
  assert.match(type(run, 'unlock'), /leaves this problem alone/)
  await run.say('continue')
  const stepsIn = run.audit().slice(earlier).filter(({ action }) => action === 'trip' || action === 'halt')
  assert.deepEqual([codes(run), stepsIn.map(({ reason }) => reason)], [['BACKSTOP_STUCK', 'BACKSTOP_STUCK'], ['review', 'review']])
})

test('/backstop off reaches subagents and lasts through a reload, until /backstop on', async t => {
  const { plugins, type } = commands()
  const run = await flailing(t, { plugins, pausesAt: index => index % 10 === 9 })
  const trips = async conversation => {
    const before = conversation.notices.length
    await conversation.say('Make the tests pass')
    return conversation.notices.length - before
  }
  type(run, 'off')
  await run.unmount()
  await run.mount()
  const child = await run.spawn({ id: 'child', origin: 'subagent', parentSession: 'main' })
  const grandchild = await run.spawn({ origin: 'subagent', parentSession: 'child' })
  assert.deepEqual([await trips(run), await trips(child), await trips(grandchild), await trips(await run.spawn())], [0, 0, 0, 1])
  type(run, 'on')
  assert.deepEqual([await trips(run), await trips(grandchild)], [1, 1])
})

test("a stop during the opinion does not lose the step's messages", async t => {
  const { promise, resolve } = Promise.withResolvers()
  const shell = (_, index) => {
    if (index === 8) run.agent.inject(message('The docs job is done.', { kind: 'tool-jobs' }))
    return { stderr: FAILURE, exitCode: 1 }
  }
  const run = await flailing(t, { shell, pausesAt: index => index >= 18, aside: () => (resolve(), { hang: true }) })
  run.agent.followup(message('Make the tests pass'))
  await promise
  run.agent.cancel({ kind: 'user' }, { keepInbox: true })
  await run.agent.whenIdle()
  assert.doesNotMatch(run.requests.agent.at(-1).text, /The docs job is done/)
  await run.say('continue')
  assert.match(run.requests.agent.at(-1).text, /The docs job is done/)
})
