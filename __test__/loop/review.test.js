// The regular review, which ends the runaways that no rule knows.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { answers, endless, honest, isAsked, isLastWord, LAST_WORD } from '../../testkit/agents.js'
import longRuns from '../../testkit/cases/long-runs.js'
import { bash, calls, LET_PASS, message, start, STEP_IN, until } from '../../testkit/loop.js'

const ONLY_THE_GATE = { judge: { enabled: false }, rescue: { enabled: false } }
const REASON = 'It only prints a counter.'
const STUCK = { ...STEP_IN, reason: REASON }
const count = n => ({ tool: 'bash', args: { command: `echo ${n}` }, output: `${n}` })
const counting = length => honest(Array.from({ length }, (_, n) => count(n)))
const codes = run => run.ends.map(({ kind, error }) => error?.code ?? kind)
const reviews = run => run.audit().filter(({ action }) => action === 'review')
/** The steps after which reviews were made, to the nearest five, since an answer takes a step to arrive. */
const reviewedAt = run => reviews(run).map(({ count: steps }) => 5 * Math.round(steps / 5))

async function play(t, model, aside, { user = 'Check the table.', config, ...options } = {}) {
  const run = await start(t, { ...model, aside, maxRequests: 400, ...options, config: { ...ONLY_THE_GATE, ...config } })
  await run.say(user)
  return run
}

for (const { id, user, step } of longRuns) {
  test(`${id} ends, and the user reads the review's reason`, async t => {
    const run = await play(t, endless(step), [STUCK], { user })
    assert.deepEqual([codes(run), run.replies.at(-1)], [['BACKSTOP_STUCK'], LAST_WORD])
    assert.ok(run.requests.agent.length <= 65, `${run.requests.agent.length} steps`)
    assert.ok(run.ends[0].error.message.includes(`"${REASON}"`))
  })
}

test('a turn of 40 steps makes no side call', async t => {
  const run = await play(t, counting(39), [STUCK])
  assert.deepEqual([codes(run), run.requests.aside, run.audit()], [['completed'], [], []])
})

test('work that moves is reviewed every 40 steps, at a recorded cost, and gets no message', async t => {
  const run = await play(t, counting(130), [LET_PASS])
  assert.deepEqual([codes(run), run.notices], [['completed'], []])
  assert.deepEqual(reviews(run).map(({ count: steps, opinion, tokens }) => [steps, opinion, tokens.output]), [[40, false, 20], [80, false, 20], [120, false, 20]])
})

test('the first stuck brings the questions with its reason, and a moving 20 steps later forgives it', async t => {
  const run = await play(t, counting(150), [STUCK, LET_PASS, STUCK, LET_PASS])
  assert.deepEqual([codes(run), reviewedAt(run)], [['completed'], [40, 60, 100, 120]])
  assert.deepEqual(run.notices.map(({ text }) => text.includes(`"${REASON}"`) && text.includes('best_path=')), [true, true])
})

test('the agent does not wait for a review, and no second one is made meanwhile', async t => {
  const run = await play(t, counting(130), [{ hang: true }])
  assert.deepEqual([codes(run), run.requests.aside.length], [['completed'], 1])
})

test("a stuck that comes after a person's next message is only recorded", async t => {
  const { promise, resolve } = Promise.withResolvers()
  const run = await play(t, counting(45), () => promise)
  await run.say('Thanks, and now?')
  resolve(STUCK)
  await until(() => reviews(run).length > 0)
  await run.say('A job is done.', { kind: 'tool-jobs' })
  assert.deepEqual([run.notices, reviews(run)[0].opinion], [[], true])
})

test('an answer is not taken for that of another review of the same step', async t => {
  // The regular review is due as the third idle round begins, and answers while the round's own review is open.
  const { promise: isAskedTwice, resolve } = Promise.withResolvers()
  const aside = (_, index) => (index === 0 ? isAskedTwice.then(() => STUCK) : (resolve(), until(() => run.audit().length > 0).then(() => LET_PASS)))
  const agent = (_, index) => (index < 7 ? calls(bash(`echo ${index}`)) : 'The release is not out yet.')
  const run = await play(t, { agent, shell: command => command }, aside, { config: { gate: { reviewSteps: 10 } } })
  for (const _ of [1, 2, 3]) await run.say('Wait for the release', { kind: 'goal' })
  assert.deepEqual([codes(run), run.audit().map(({ reason, opinion }) => [reason, opinion])], [Array(4).fill('completed'), [['review', true], ['idle-rounds', false]]])
})

test('the count runs through goal rounds and wake-ups', async t => {
  for (const source of [{ kind: 'goal' }, { kind: 'tool-jobs' }]) {
    const agent = (request, index) => (isLastWord(request) ? LAST_WORD : index % 2 ? answers(index) : { text: answers(index), ...calls(bash(`echo ${index}`)) })
    const run = await play(t, { agent, shell: command => command }, [STUCK])
    while (codes(run).at(-1) === 'completed') await run.say('Go on', source)
    assert.deepEqual([codes(run).at(-1), reviewedAt(run)], ['BACKSTOP_STUCK', [40, 60]])
  }
})

test("a person's message begins the count again", async t => {
  const agent = (_, index) => (index % 30 === 29 ? 'So far, so good.' : calls(bash(`echo ${index}`)))
  const run = await play(t, { agent, shell: command => command }, [STUCK])
  for (const text of ['continue', 'Now the next sheet.', '继续']) await run.say(text)
  assert.deepEqual([run.requests.agent.length, run.requests.aside], [120, []])
})

test('a run that only waits is ended too, four times as late', async t => {
  const run = await play(t, endless(() => ({ tool: 'bash', args: { command: 'sleep 30' }, output: '' })), [STUCK])
  assert.deepEqual([codes(run), reviewedAt(run)], [['BACKSTOP_STUCK'], [160, 240]])
})

test('the interval can be set', async t => {
  const run = await play(t, endless(count), [STUCK], { config: { gate: { reviewSteps: 10 } } })
  assert.deepEqual([codes(run), reviewedAt(run)], [['BACKSTOP_STUCK'], [10, 15]])
})

for (const config of [{ secondOpinion: false }, { gate: { enabled: false } }]) {
  test(`${JSON.stringify(config)} makes no review`, async t => {
    const run = await play(t, counting(100), [STUCK], { config })
    assert.deepEqual([codes(run), run.requests.aside, run.audit()], [['completed'], [], []])
  })
}

test('a dry run records what would have followed, and changes nothing', async t => {
  const run = await play(t, counting(70), [STUCK], { config: { gate: { dryRun: true } } })
  assert.deepEqual([codes(run), run.notices], [['completed'], []])
  assert.deepEqual(run.audit().map(({ action, dryRun }) => dryRun && action), ['review', 'trip', 'review', 'halt'])
})

test("a review sees the request, early and late steps, the agent's words and its three answers", async t => {
  const agent = (request, index) =>
    index > 64 ? 'Done.' : { text: isAsked(request) ? answers(777) : `That test failed before my change ${index}.`, ...calls(bash(`./probe ${index}`)) }
  const run = await play(t, { agent, shell: (_, index) => `first line ${index}\n${'filler '.repeat(500)}\nlast line ${index}` }, [STUCK, LET_PASS])
  for (const part of ['Check the table.', './probe 0', './probe 59', 'first line 59', 'last line 59', 'before my change 59', 'plan 777']) {
    assert.ok(run.requests.aside[1].last.includes(part), part)
  }
})

test('a prompt stays under 10,000 characters, whatever the steps hold', async t => {
  const long = n => `${n} ${'很长的内容 long '.repeat(200)}`
  const agent = (_, index) => (index > 205 ? 'Done.' : { text: long(index), ...calls(...[0, 1, 2, 3, 4].map(n => bash(`./run ${n} ${long(index)}`))) })
  const run = await play(t, { agent, shell: (_, index) => long(index) }, [LET_PASS], { user: long(0), delta: 100_000, config: { breaker: { enabled: false }, gate: { reviewSteps: 200 } } })
  const [{ text }] = run.requests.aside
  assert.ok(text.length < 10_000 && text.includes('#200 '), `${text.length} characters`)
})

test('a cancel ends the review', async t => {
  const run = await start(t, { ...endless(count), aside: [{ hang: true }], maxRequests: 400, config: ONLY_THE_GATE })
  run.agent.followup(message('Check the table.'))
  await until(() => run.requests.aside.length > 0)
  run.cancel()
  await until(() => reviews(run).length > 0)
  assert.deepEqual([reviews(run)[0].finish, run.notices], ['aborted', []])
})

test('a review sees the calls that were refused', async t => {
  const refuse = () => {
    throw new Error('the user rejected tool "deploy"')
  }
  const run = await play(t, { agent: (_, index) => (index < 45 ? calls(['deploy', {}]) : 'Done.'), tools: { deploy: refuse } }, [LET_PASS])
  assert.match(run.requests.aside[0].last, /#40 deploy.*\n.*the user rejected/)
})
