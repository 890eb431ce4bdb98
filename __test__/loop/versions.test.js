// Messages, tools and streams that only some dsh versions or other plugins send.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { bash, calls, message, start, STEP_IN, until } from '../../testkit/loop.js'

const SILENT = { reasoning: 'The log points at a missing linker flag, which the user needs to hear.' }
const LOOP = { loop: 'Round and round we go. ' }
const ANSWERS = 'blocker=the missing rule ruled_out=a stale cache best_path=add the rule by hand'
const make = calls(bash('make'))
const shell = [{ stderr: 'make: *** No rule to make target', exitCode: 2 }]

const kinds = run => run.ends.map(({ kind }) => kind)
const decisions = (run, guard) => run.audit().filter(line => line.guard === guard).map(({ action, reason }) => `${action} ${reason}`)
const isDenied = ({ text }) => text.includes('Backstop')

/** Leaves the gate waiting for its answers, then opens a turn from `source` in which the model only acts. */
async function actAfterTrip(t, source, text) {
  const run = await start(t, { shell, agent: [make, make, 'I am stuck.', calls(bash('ls')), 'Done.'] })
  await run.say('Build the site')
  await run.say(text, source)
  return run
}

for (const [source, text] of [
  [{ kind: 'user-question-reply', callId: 'c1', outcome: 'answered' }, '{"answers":[{"id":"how","selected":["Use ninja"]}]}'],
  [{ kind: 'im' }, 'Use ninja instead'],
  [{ kind: 'some-chat-bridge' }, 'Use ninja instead'],
]) {
  test(`a message of kind ${source.kind} is the user speaking: it resets the gate and reaches the judge`, async t => {
    const run = await actAfterTrip(t, source, text)
    assert.ok(!isDenied(run.results.at(-1)))
    await until(() => run.requests.aside.some(request => request.text.includes('Use ninja')))
  })
}

for (const kind of ['subagent-settled', 'tool-jobs', 'time-context']) {
  test(`a message of kind ${kind} is only news: the gate stays shut`, async t => {
    const run = await actAfterTrip(t, { kind }, 'Something has happened.')
    assert.ok(isDenied(run.results.at(-1)))
  })
}

for (const [source, text] of [
  [{ kind: 'some-monitor', form: 'notice', summary: 'Done' }, 'The deployment has ended.'],
  [{ kind: 'some-driver' }, 'continue'],
]) {
  test(`a plugin's own kind is not the user when it says "${text}": the gate stays shut`, async t => {
    assert.ok(isDenied((await actAfterTrip(t, source, text)).results.at(-1)))
  })
}

test('a plugin that keeps sending one prompt under its own kind, with a counter and an id, drives idle rounds, which end', async t => {
  const run = await start(t, { config: { judge: { enabled: false } }, agent: ['There is nothing more to do.'], aside: [STEP_IN] })
  for (let round = 1; round <= 4; round++) await run.say(`Work on the task, round ${round} (${'abcde'[round]}7f3-9c)`, { kind: 'some-driver' })
  assert.deepEqual(run.ends.map(end => end.error?.code), [undefined, undefined, undefined, 'BACKSTOP_STUCK'])
})

for (const kind of ['goal', 'schedule', 'webhook']) {
  test(`a message of kind ${kind} is the question that the judge gets`, async t => {
    const run = await start(t, { config: { judge: { dryRun: false } } })
    await run.say('Summarise the open tickets', { kind })
    assert.match((await until(() => run.requests.aside[0])).text, /Summarise the open tickets/)
  })
}

test('the Continue button renews the budgets and keeps the question and its language', async t => {
  const run = await start(t, { config: { breaker: { maxCuts: 1 } }, agent: [LOOP, LOOP, LOOP, '好了。'] })
  await run.say('请构建网站')
  run.agent.followup({ ...message('', { kind: 'retry', rpcId: 'r1' }), content: [] })
  await run.agent.whenIdle()

  assert.deepEqual(kinds(run), ['error', 'completed'])
  assert.match(run.notices.at(-1).text, /已被丢弃/)
  assert.match((await until(() => run.requests.aside[0])).text, /请构建网站/)
})

test("0.2's tools that only look or talk pass a shut gate, and those that act do not", async t => {
  const harmless = ['cordis_inspect', 'schedule_view', 'list_session', 'list_workspace', 'user_terminal_read', 'plugin_market', 'present', 'im_reply', 'office_render']
  const acting = ['apply_patch', 'plugin_manager', 'schedule_edit', 'send_message', 'stagehand_act', 'im_send_file']
  const names = [...harmless, ...acting]
  const tools = Object.fromEntries(names.map(name => [name, () => name]))
  const run = await start(t, { shell, tools, agent: [make, make, calls(...names.map(name => [name, {}])), 'Done.'] })
  await run.say('Build the site')

  assert.deepEqual(run.results.filter(isDenied).map(({ name }) => name), acting)
})

test('a plan that the user approves frees the held call', async t => {
  const review = { text: ANSWERS, calls: [['exit_plan_mode', { plan: '# Build it again' }]] }
  const run = await start(t, { shell, tools: { exit_plan_mode: () => 'Plan approved' }, agent: [make, make, review, make, 'Done.'] })
  await run.say('Build the site')

  assert.deepEqual(run.results.map(isDenied), [false, false, false, false])
})

test('a background verdict is recorded after its agent is gone, when a later dsh no longer lets the inbox be read', async t => {
  const verdict = Promise.withResolvers()
  const run = await start(t, { aside: () => verdict.promise })
  await run.say('Build the site')
  const nextStep = t.mock.getter(run.agent.inbox, 'nextStep', () => assert.fail('cannot read inbox state'))
  verdict.resolve('1:9 2:9 3:9 4:9 5:9')

  await until(() => run.audit().length)
  nextStep.mock.restore()
  assert.deepEqual(decisions(run, 'judge'), ['pass pass'])
})

test("a nudge is taken back when the web UI's stop button keeps the inbox", async t => {
  const run = await start(t, { agent: [SILENT, 'Hello.'] })
  const once = run.ctx.on('agent/turn-stopping', ({ agent }) => {
    once()
    agent.cancel({ kind: 'user' }, { keepInbox: true })
  })
  await run.say('Build the site')
  await run.say('Never mind, say hello')

  assert.deepEqual([kinds(run), run.notices], [['aborted', 'completed'], []])
})

test('a nudge is taken back when 0.2 returns it to the queue from a cancelled step', async t => {
  const run = await start(t, { agent: [SILENT, 'Hello.'] })
  run.ctx.on('agent/pre-step', ({ agent, messages, step }, next) => {
    if (step === 2) {
      agent.cancel({ kind: 'user' }, { keepInbox: true })
      agent.inbox.prepend('next-turn', messages[0])
    }
    return next()
  })
  await run.say('Build the site')
  await run.say('Never mind, say hello')

  assert.deepEqual([kinds(run), run.notices], [['aborted', 'completed'], []])
})

test("a rescue that needs a new turn goes ahead of the user's queued message", async t => {
  const run = await start(t, { agent: [{ text: 'The first half of', finish: 'length' }, SILENT, 'Built.', 'Deployed.'] })
  const dispose = run.ctx.on('agent/turn-stopping', ({ agent }) => (dispose(), agent.steer(message('Go on'))))
  run.agent.followup(message('Build the site'))
  await run.say('Then deploy it')

  assert.deepEqual(run.requests.agent.map(({ last }) => last), ['Build the site', 'Go on', run.notices[0].text, 'Then deploy it'])
})

/** As vision bridges and routers do: the loop's request is sent on, with its session id and signal. */
function forwarding(ctx) {
  ctx.on('llm/stream', async function* (request, next) {
    yield* request.provider === 'mock' ? ctx.get('llm').stream({ ...request, provider: 'other' }) : next()
  })
}

test('a request that a plugin forwards to another route is watched once', async t => {
  const run = await start(t, { plugins: [forwarding], agent: [LOOP, { ...SILENT, finish: 'length' }, 'Done.'] })
  await run.say('Build the site')

  assert.deepEqual([decisions(run, 'breaker').length, decisions(run, 'rescue'), kinds(run)], [1, ['steer cap'], ['completed']])
})

test('a request that a plugin ahead of us abandons and sends again is still watched', async t => {
  const run = await start(t, { agent: ['Too slow.', SILENT, 'Done.'] })
  const once = run.ctx.on('llm/stream', async function* (request, next) {
    once()
    const stream = next()[Symbol.asyncIterator]()
    await stream.next()
    await stream.return()
    yield* run.ctx.llm.stream({ ...request })
  }, { prepend: true })
  await run.say('Build the site')

  assert.deepEqual(run.replies, ['', 'Done.'])
})

test('a rewritten finish keeps the replay state that holds a thinking signature', async t => {
  const replayState = { response: { id: 'r1' }, blocks: [{ signature: 'c2ln' }] }
  const signing = ctx => {
    ctx.on('llm/stream', async function* (_request, next) {
      for await (const chunk of next()) yield chunk.type === 'finish' ? { ...chunk, replayState } : chunk
    })
  }
  const run = await start(t, { plugins: [signing], agent: [{ ...SILENT, finish: 'length' }, 'Done.'] })
  await run.say('Build the site')

  assert.deepEqual([run.dataOf('assistant/message')[0].message.source.replayState, kinds(run)], [replayState, ['completed']])
})

test('a plan review that the user dismisses is no error on 0.2, and still frees no held call', async t => {
  const review = { text: ANSWERS, calls: [['exit_plan_mode', { plan: '# Build it again' }]] }
  const tools = { exit_plan_mode: () => 'The user dismissed the plan review to reply in their own words; plan mode remains active.' }
  const run = await start(t, { shell, tools, agent: [make, make, review, make, 'Done.'] })
  await run.say('Build the site')

  assert.deepEqual(run.results.map(isDenied), [false, false, false, true])
})

test('a dismissed plan review also ends the turn on 0.2, and the missing reply is not asked for', async t => {
  const dismiss = (_args, exec) => (exec.concludeTurn(), 'The user dismissed the plan review to reply in their own words; plan mode remains active.')
  const run = await start(t, { tools: { exit_plan_mode: dismiss }, agent: [calls(['exit_plan_mode', { plan: '# Build it' }]), 'Done.'] })
  await run.say('Plan the build')

  assert.deepEqual([run.requests.agent.length, kinds(run)], [1, ['completed']])
})

const RELAYED = { kind: 'agent-message', form: 'relay', senderSessionId: 'main' }

for (const kind of ['agent-message', 'coordinator']) {
  const source = { ...RELAYED, kind }
  test(`a message of kind ${kind} is a subagent's task, and only news to the agent above it`, async t => {
    const run = await start(t, { shell, agent: [make, make, 'I am stuck.', calls(bash('ls')), 'Done.'] })
    const child = await run.spawn({ origin: 'subagent', parentSession: 'main' })
    await child.say('Build the site', source)
    await child.say('Agent lead sent a message: Use ninja instead', source)
    assert.deepEqual([decisions(run, 'gate').length, isDenied(child.results.at(-1))], [1, false])

    const above = await actAfterTrip(t, source, 'Agent builder sent a message: Use ninja instead')
    assert.ok(isDenied(above.results.at(-1)))
  })
}

for (const [source, meta] of [[{ kind: 'im' }, {}], [RELAYED, { origin: 'subagent', parentSession: 'main' }]]) {
  test(`a task of kind ${source.kind} from before Backstop was loaded still sets the language`, async t => {
    const run = await start(t, { plugin: false, agent: ['好的。', SILENT, '好了。'] })
    const resumed = await run.spawn(meta)
    await resumed.say('请构建网站', source)
    await run.mount()
    await resumed.say('Something has happened.', { kind: 'tool-jobs' })
    assert.match(resumed.notices[0].text, /\p{Script=Han}/u)
  })
}

/** 0.2 knows a subagent by a name, which may be any word. */
const DELEGATION = {
  subagent: ({ name }) => `started subagent ${name}`,
  send_message: ({ agent }) => `message delivered to agent ${agent}`,
}
const delegate = name => ['subagent', { name, prompt: `Look at the ${name}.` }]
const tell = agent => calls(['send_message', { agent, message: 'The linker flag is missing.' }])
const settled = (name, closing) => [
  `Background subagent ${name} finished and will do no further work unless you send it more.Its closing message:${closing}`,
  { kind: 'subagent-settled' },
]

test('silence is a way to wait for a subagent that has been sent more work', async t => {
  const run = await start(t, { tools: DELEGATION, agent: [calls(delegate('tests')), SILENT, tell('tests'), SILENT, SILENT, 'Done.'] })
  await run.say('Build the site')
  await run.say(...settled('tests', 'Two fail.'))
  assert.deepEqual(decisions(run, 'rescue'), [])

  await run.say(...settled('tests', 'All pass.'))
  assert.deepEqual([decisions(run, 'rescue'), run.replies.at(-1)], [['steer silence'], 'Done.'])
})

test("what a subagent's closing message says ends no other subagent, and does not keep it running", async t => {
  const run = await start(t, { tools: DELEGATION, agent: [calls(delegate('tests'), delegate('docs')), SILENT, SILENT, SILENT, 'Done.'] })
  await run.say('Build the site')
  await run.say(...settled('docs', 'They say nothing of tests at all.'))
  assert.deepEqual(decisions(run, 'rescue'), [])

  await run.say(...settled('tests', 'The runner reported: 12 passed.'))
  assert.deepEqual(decisions(run, 'rescue'), ['steer silence'])
})

test('a subagent that has sent its result as a message does not fail for saying no more', async t => {
  const run = await start(t, { tools: DELEGATION, agent: [tell('lead'), SILENT] })
  const child = await run.spawn({ origin: 'subagent', parentSession: 'main' })
  await child.say('Find out why the build fails', RELAYED)

  assert.deepEqual(kinds(child), ['completed'])
})

for (const [name, rootOf, ancestors] of [
  ['still belongs to the conversation at the top', () => ({ id: 'main' }), ['ended', 'main']],
  ['is guarded even if the top is closed too', () => assert.fail('no active root'), ['ended']],
]) {
  test(`a subagent whose parent has ended ${name}`, async t => {
    const run = await start(t, { plugins: [ctx => void ctx.provide('subagents', { rootOf })], agent: [SILENT, 'Done.'] })
    const child = await run.spawn({ origin: 'subagent', parentSession: 'ended' })
    await child.say('Build the site')

    assert.deepEqual(run.audit().map(line => [line.action, line.ancestors]), [['steer', ancestors]])
  })
}
