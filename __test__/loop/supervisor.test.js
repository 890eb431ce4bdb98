import assert from 'node:assert/strict'
import { test } from 'node:test'
import { IS_0_1 } from '../../testkit/host.js'
import { bash, calls, message, start } from '../../testkit/loop.js'

const SILENT = { reasoning: 'The log points at a missing linker flag, which the user needs to hear.' }
const FAILING = '1:2 2:9 3:9 4:9 5:9\nFIX: Lead with the answer.'
const PASSING = '1:9 2:9 3:9 4:9 5:9'
const ENFORCED = { judge: { dryRun: false } }
const make = calls(bash('make'))
const shell = [{ stderr: 'make: *** No rule to make target', exitCode: 2 }]
/** Needs each of the four guards once. */
const EVERY_FAULT = { agent: [make, make, { loop: 'Round and round we go. ' }, SILENT, 'Well, hm.', 'Add a rule.'], aside: [FAILING, PASSING], shell }

/** After this dsh ends the turn at its next tool call, so a later rescue needs a follow-up turn. */
const CAPPED = { text: 'The first half of', finish: 'length' }

/** Another plugin, which gives the turn one more step. */
const steerOnce = ctx => {
  const dispose = ctx.on('agent/turn-stopping', ({ agent }) => {
    dispose()
    agent.steer(message('Go on', { kind: 'plugin', plugin: 'other' }))
  })
}

/** A stand-in for dsh's command service, which keeps the handler. */
function commands() {
  const service = { register: command => (service.command = command) }
  return { plugin: ctx => void ctx.provide('commands', service), type: (run, rawInput) => service.command.handler({ agent: run.agent, rawInput }) }
}

test("every guard's message has an id, and the source shape of this dsh's log", async t => {
  const sender = IS_0_1 ? { kind: 'plugin', plugin: 'dsh-backstop' } : { kind: 'plugin:dsh-backstop' }
  const run = await start(t, { ...EVERY_FAULT, config: ENFORCED })
  await run.say('Build the site')
  assert.deepEqual([run.notices.length, run.replies.at(-1), run.ends], [4, 'Add a rule.', [{ kind: 'completed' }]])
  for (const { id, source: { summary, ...source } } of run.notices) {
    assert.ok(id && !summary.startsWith('Backstop') && summary.length <= 120)
    assert.deepEqual(source, { ...sender, form: 'notice' })
  }
})

test('our own follow-up renews no budget', async t => {
  const run = await start(t, { agent: [CAPPED, SILENT], plugins: [steerOnce] })
  await run.say('Build the site')
  assert.deepEqual([run.ends.length, run.notices.length], [2, 2])
})

test('we append no event type of our own', async t => {
  const [guarded, bare] = [await start(t, { ...EVERY_FAULT, config: ENFORCED }), await start(t, { ...EVERY_FAULT, plugin: false })]
  await guarded.say('Build the site')
  await bare.say('Build the site')
  // From 0.2, dsh itself logs an attempt that was cut.
  const types = run => new Set(run.events.map(({ type }) => type).filter(type => type !== 'assistant/attempt'))
  assert.deepEqual(types(guarded), types(bare))
})

test("fields that a later dsh adds to a step's decision are kept", async t => {
  const seen = []
  const run = await start(t, { ...EVERY_FAULT, plugins: [ctx => void ctx.on('agent/pre-step', async (_, next) => ({ ...(await next()), startsRequestSeries: true }))] })
  run.ctx.on('agent/pre-step', async (_, next) => (seen.push(await next()), seen.at(-1)), { prepend: true })
  await run.say('Build the site')
  assert.match(seen[2].messages.at(-1).content[0].text, /blocker=/)
  assert.ok(seen.every(decision => decision.startsRequestSeries))
})

test('an empty turn is rescued and not judged, not even by the reply before it', async t => {
  const run = await start(t, { agent: ['First reply.', SILENT], aside: [PASSING], config: ENFORCED })
  await run.say('First question')
  await run.say('Second question')
  assert.deepEqual([run.requests.aside.length, run.requests.agent.length], [1, 1 + 3])
})

test('a stop that another plugin has already steered gets no second instruction', async t => {
  const run = await start(t, { agent: [SILENT, 'Done.'], plugins: [steerOnce] })
  await run.say('Why is that?')
  assert.deepEqual([run.notices, run.replies.at(-1)], [[], 'Done.'])
})

test('later listeners still get a stop that we steered', async t => {
  const run = await start(t, { agent: [SILENT, 'Done.'] })
  let stops = 0
  run.ctx.on('agent/turn-stopping', () => void stops++)
  await run.say('Why is that?')
  assert.equal(stops, 2)
})

test('a follow-up is dropped when the user gives the turn another step first', async t => {
  const run = await start(t, { agent: [CAPPED, SILENT, 'Stopped.'], plugins: [steerOnce] })
  run.ctx.on('agent/inbox/inserted', ({ agent, message: { id } }) => {
    if (id.startsWith('backstop')) queueMicrotask(() => agent.steer(message('Leave it')))
  })
  await run.say('Build the site')
  assert.deepEqual([run.notices, run.replies.at(-1), run.ends.length], [[], 'Stopped.', 1])
})

test('an instruction that is waiting when the plugin is unloaded does not outlive a cancel', async t => {
  const run = await start(t, { agent: [SILENT, 'Done.'] })
  const dispose = run.ctx.on('agent/turn-stopping', async ({ agent }) => {
    dispose()
    await run.unmount()
    agent.cancel({ kind: 'user' }, { keepInbox: true })
  })
  await run.say('Why is that?')
  await run.say('Never mind')
  assert.deepEqual([run.notices, run.replies.at(-1)], [[], 'Done.'])
})

test('a steer that throws, as during disposal on dsh 0.2, does not fail the turn', async t => {
  const { mock } = t.mock.method(console, 'error', () => {})
  const run = await start(t, { agent: [SILENT] })
  t.mock.method(run.agent, 'steer', () => assert.fail('agent is disposed'))
  await run.say('Why is that?')
  assert.deepEqual(run.ends, [{ kind: 'completed' }])
  assert.match(mock.calls[0].arguments[0], /agent is disposed/)
})

test('a plugin loaded into a running conversation knows its language and its last exchange', async t => {
  const run = await start(t, { agent: ['先装依赖。', SILENT, '再构建。'], aside: [PASSING], plugin: false })
  await run.say('怎么部署？')
  await run.mount(ENFORCED)
  await run.say('ok')
  assert.match(run.notices[0].text, /只有思考/)
  assert.match(run.requests.aside[0].last, /怎么部署？[^]*先装依赖。[^]*再构建。/)
})

test('/backstop off pauses one conversation, and on resumes it', async t => {
  const { plugin, type } = commands()
  const run = await start(t, { agent: [SILENT], plugins: [plugin] })
  const other = await run.spawn()
  assert.match(type(run, ' OFF ').text, /paused/)
  await run.say('Why is that?')
  await other.say('Why is that?')
  assert.deepEqual([run.notices.length, other.notices.length], [0, 2])
  assert.match(type(run, '').text, /paused in this conversation/)
  assert.match(type(other, '').text, /rescue is on\. Extra steps in this request: 2 of 2\.\nThe judge is in a dry run/)

  type(run, 'on')
  await run.say('Why is that?')
  assert.equal(run.notices.length, 2)
})

test('/backstop shows a pending gate, and unlock lifts it', async t => {
  const { plugin, type } = commands()
  const run = await start(t, { agent: [make, make, '卡点=缺少规则', make, '好'], shell, plugins: [plugin] })
  await run.say('构建网站')
  assert.match(type(run, '').text, /闸门.*等待回答：排除、性价比/)
  assert.match(type(run, 'unlock').text, /已解除/)
  assert.match(type(run, 'unlock').text, /没有拦截/)
  await run.say('Round two', { kind: 'goal' })
  assert.equal(run.results.at(-1).isError, false)
})

test('/backstop says why the judge cannot work, until it works again', async t => {
  t.mock.method(console, 'error', () => {})
  const { plugin, type } = commands()
  const aside = [{ status: 402, message: 'Insufficient Balance' }, '1:10 2:10 3:10 4:10 5:10']
  const run = await start(t, { aside, plugins: [plugin], config: { judge: { dryRun: false } } })
  await run.say('Is it done?')
  assert.match(type(run, '').text, /judge cannot work on mock\/mock.*"Insufficient Balance".*Top it up/)
  await run.say('And now?')
  assert.doesNotMatch(type(run, '').text, /cannot work/)
})

test('/backstop shows what is used of each limit since the last message', async t => {
  const { plugin, type } = commands()
  const run = await start(t, { agent: [make, 'It fails.', 'Bye.'], shell, plugins: [plugin], config: { judge: { enabled: false }, limits: { tokens: 5000 } } })
  await run.say('Build the site.')
  assert.match(type(run, '').text, /\nUsed since your last message: 2 of 2000 steps, [1-9]\d* of 5000 tokens, [\d.]+ minutes \(no limit\)\.$/)
  await run.say('Thanks.')
  assert.match(type(run, '').text, /: 1 of 2000 steps/)
})

test('/backstop help lists the subcommands, and an unknown one is an error', async t => {
  const { plugin, type } = commands()
  const run = await start(t, { plugins: [plugin] })
  assert.match(type(run, 'help').text, /off[^]*on[^]*unlock/)
  assert.deepEqual([type(run, 'of').kind, type(run, 'help').kind], ['error', 'success'])
})
