import assert from 'node:assert/strict'
import { test } from 'node:test'
import { commands } from '../../testkit/agents.js'
import { bash, calls, message, start, until } from '../../testkit/loop.js'

const PHRASE = 'Wait, let me check the loader once more. '
const RUNAWAY = { loop: PHRASE }

const watched = (t, agent, { breaker, ...options } = {}) => start(t, { agent, ...options, config: { judge: { enabled: false }, breaker } })
const actions = run => run.audit().map(({ guard, action }) => `${guard} ${action}`)
const drain = stream => Array.fromAsync(stream)

for (const channel of ['reasoning', 'text']) {
  test(`a loop in the ${channel} is cut, kept out of history, and retried with a nudge`, async t => {
    const run = await watched(t, [{ ...RUNAWAY, channel }, 'It is the cache.'])
    await run.say('Why is it stale?')
    const [cut, retry] = run.requests.agent
    assert.ok(cut.closedEarly && cut.sent < 4000, `sent ${cut.sent}`)
    assert.ok(!JSON.stringify(retry.messages).includes(PHRASE))
    assert.match(retry.last, /^\[Backstop\].*discarded/)
    assert.deepEqual([run.replies, run.ends], [['It is the cache.'], [{ kind: 'completed' }]])
    assert.equal(run.audit()[0].channel, channel)
  })
}

test('the verdict does not depend on how deltas are cut, even inside an emoji', async t => {
  const alarms = []
  for (const delta of [1, 3, 64, 1_000_000]) {
    const run = await watched(t, [{ loop: '再试一次😀。', delta }, '好了'])
    await run.say('为什么')
    alarms.push(run.audit().map(({ at, reason }) => ({ at, reason })))
  }
  assert.equal(alarms[0].length, 1)
  for (const alarm of alarms) assert.deepEqual(alarm, alarms[0])
})

test('each cut raises the bar, and after maxCuts the turn ends with a visible error', async t => {
  const run = await watched(t, [RUNAWAY])
  await run.say('Why is it stale?')
  const alarms = run.audit().map(({ at }) => at)
  assert.deepEqual(actions(run), ['breaker cut', 'breaker cut', 'breaker cut', 'breaker halt'])
  assert.ok(alarms[1] > 2 * alarms[0] && alarms[2] > 2 * alarms[1] && alarms[3] <= 20_500, String(alarms))
  assert.ok(run.requests.agent.every(({ closedEarly }) => closedEarly))
  assert.equal(run.ends[0].error.code, 'BACKSTOP_LOOP')
  assert.match(run.ends[0].error.message, /kept repeating itself/)

  await run.say('Try once more')
  assert.equal(run.audit()[4].at, alarms[0], 'a new request starts at the first bar')
})

test('repetition that the user asked for gets through', async t => {
  const run = await watched(t, [{ loop: 'I will not push to main.\n', times: 100, channel: 'text' }])
  await run.say('Write "I will not push to main." 100 times')
  assert.deepEqual([run.replies[0].split('\n').length, run.ends], [101, [{ kind: 'completed' }]])
})

test('maxCuts counts cuts in a row: a step that runs a tool renews it, and the bar falls back', async t => {
  const edits = Array.from({ length: 24 }, (_, step) => [...(step % 3 ? [] : [RUNAWAY]), calls(bash(`touch part${step}`))])
  const run = await watched(t, [...edits.flat(), 'Done.'], { shell: command => command, breaker: { maxCuts: 1 } })
  await run.say('Make the 24 edits')
  assert.deepEqual([actions(run), run.results.length, run.ends], [Array(8).fill('breaker cut'), 24, [{ kind: 'completed' }]])
  assert.equal(new Set(run.audit().map(({ at }) => at)).size, 1)
})

test("titles, compaction and other plugins' calls are not watched, even on the turn's signal", async t => {
  const finishes = []
  const sideCalls = ctx => {
    const call = async ({ agent, signal }, extra) => {
      const request = { provider: 'mock', model: 'side', messages: [message('Sum up')], sessionId: agent.id, signal, ...extra }
      finishes.push((await drain(ctx.get('llm').stream(request))).at(-1).reason.kind)
    }
    ctx.on('agent/request', async (event, next) => {
      for (const extra of [{ purpose: 'compaction' }, { signal: undefined }, { sessionId: undefined }]) await call(event, extra)
      return next()
    })
    ctx.on('agent/turn-stopping', event => call(event))
  }
  const script = ({ model }) => (model === 'side' ? { ...RUNAWAY, times: 200 } : 'Done.')
  const run = await watched(t, script, { aside: script, plugins: [sideCalls] })
  await run.say('Sum it up')
  assert.deepEqual([finishes, run.audit()], [['stop', 'stop', 'stop', 'stop'], []])
})

test('a plugin that retries every error does not get our cuts, and does get the rest', async t => {
  const retried = []
  const always = ctx => {
    ctx.on('agent/request-error', async ({ failure }) => (retried.push(failure.code), { kind: 'retry' }))
  }
  const run = await watched(t, [RUNAWAY, { status: 500 }, RUNAWAY], { plugins: [always], breaker: { maxCuts: 1 } })
  await run.say('Why is it stale?')
  assert.deepEqual([retried, run.notices.length, run.ends[0].error.code], [['SERVER'], 1, 'BACKSTOP_LOOP'])
})

test('what was cut counts toward limits.tokens, by an estimate, and in a dry run only as reported', async t => {
  // Each step writes about 1,000 characters before its cut. The provider reports 120 tokens for a whole attempt.
  const steps = async (loop, dryRun) => {
    const agent = (_, index) => (index % 2 === 0 && !dryRun ? { loop } : { reasoning: dryRun ? loop.repeat(200) : '', ...calls(bash(`echo ${index}`)) })
    const { plugins, type } = commands()
    const run = await start(t, { config: { judge: { enabled: false }, breaker: { dryRun }, limits: { tokens: 2400 } }, agent, plugins, shell: command => command })
    await run.say('Count.')
    assert.equal(type(run, '').includes('≈'), !dryRun)
    assert.equal(run.ends[0].error.code, 'BACKSTOP_LIMIT')
    return run.results.filter(({ isError }) => !isError).length
  }
  const line = 'Let me check the file again. '
  assert.equal(await steps(line, true), 20)
  assert.ok((await steps(line, false)) < 10)
})

test('repetitionMinRepeats lets fewer copies pass', async t => {
  const run = await watched(t, [{ ...RUNAWAY, times: 150, text: 'Done.' }], { breaker: { repetitionMinRepeats: 200 } })
  await run.say('Why is it stale?')
  assert.deepEqual(run.audit(), [])
})

test('a dry run records the loop once and lets it run', async t => {
  const run = await watched(t, [{ ...RUNAWAY, times: 300, text: 'Done.' }], { breaker: { dryRun: true } })
  await run.say('Why is it stale?')
  assert.deepEqual([run.requests.agent[0].closedEarly, run.notices], [false, []])
  assert.deepEqual(run.audit().map(({ action, dryRun }) => [action, dryRun]), [['cut', true]])
})

test('a plugin that is unloaded mid-stream cuts nothing, since nobody would retry', async t => {
  const run = await watched(t, [{ ...RUNAWAY, times: 300, text: 'Done.', delay: 50 }])
  const turn = run.say('Why is it stale?')
  await until(() => run.requests.agent.length)
  await run.unmount()
  await turn
  assert.deepEqual([run.ends, run.audit()], [[{ kind: 'completed' }], []])
})
