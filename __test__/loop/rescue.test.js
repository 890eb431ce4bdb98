import assert from 'node:assert/strict'
import { test } from 'node:test'
import reported from '../../testkit/cases/rescue.json' with { type: 'json' }
import { bash, calls, LET_PASS, message, start, STEP_IN, until } from '../../testkit/loop.js'

const REASONING = 'The log points at a missing linker flag, so that is what the user needs to hear.'
const SILENT = { reasoning: REASONING }
const CAPPED = { reasoning: REASONING, finish: 'length' }
const ANNOUNCED = [calls(bash('git stash')), "Now I'll reapply the patch:"]

const rescued = (t, agent, { rescue, config, ...options } = {}) =>
  start(t, { agent, shell: command => command, ...options, config: { judge: { enabled: false }, rescue, ...config } })
const kinds = run => run.ends.map(({ kind }) => kind)
const actions = run => run.audit().map(({ action, reason }) => `${action} ${reason}`)

for (const { id, input, expect } of reported.cases) {
  test(`reported: ${id}`, async t => {
    for (const { user, steps } of input.variants ?? [input]) {
      const replies = steps.map(({ reasoning, text, toolCalls }) => ({ reasoning, text, calls: toolCalls.map(name => [name, {}]) }))
      const run = await rescued(t, [...replies, 'Here it is.'], { tools: { read: () => 'log' } })
      await run.say(user)
      assert.equal(run.notices.length, expect === 'rescue' ? 1 : 0)
      assert.equal(run.results.length, steps.flatMap(step => step.toolCalls).length, 'text is never run')
    }
  })
}

test('a silent ending gets one more step in the same turn, with no side call', async t => {
  const run = await rescued(t, [{ ...SILENT, text: ' \n' }, '加上 -lm。'])
  await run.say('为什么构建失败？')
  assert.deepEqual([run.replies.at(-1), kinds(run), run.requests.aside], ['加上 -lm。', ['completed'], []])
  assert.match(run.requests.agent[1].last, /只有思考/)
  assert.deepEqual(actions(run), ['steer silence'])
})

test('the floor weighs Chinese more, and does not end a rescue that is under way', async t => {
  for (const [unit, floor] of [['a', 40], ['想', 13]]) {
    const short = await rescued(t, [{ reasoning: unit.repeat(floor - 1) }, 'Late.'])
    await short.say('Remember this')
    assert.deepEqual(short.notices, [])

    const run = await rescued(t, [{ reasoning: unit.repeat(floor) }, { reasoning: 'Hm.' }, 'At last.'])
    await run.say('Why is that?')
    assert.equal(run.replies.at(-1), 'At last.')
  }
})

test('the budget is per request and per conversation, and renews for a user, a goal or a schedule', async t => {
  const run = await rescued(t, [SILENT])
  const other = await run.spawn()
  await run.say('Why is that?')
  await other.say('Why is that?')
  assert.deepEqual(actions(run).slice(0, 3), ['steer silence', 'steer silence', 'give-up silence'])
  assert.equal(run.requests.agent.length, 2 * 3)
  for (const source of [{ kind: 'user' }, { kind: 'goal' }, { kind: 'plugin', plugin: 'schedule' }]) await run.say('Again', source)
  assert.equal(run.requests.agent.length, 5 * 3)
})

test("other plugins' reminders do not renew the budget", async t => {
  const remind = ctx => {
    ctx.on('agent/inbox/inserted', ({ agent, message: { source } }) => {
      if (/backstop/.test(source.plugin ?? source.kind)) queueMicrotask(() => agent.inject(message('Note', { kind: 'plugin', plugin: 'other' })))
    })
  }
  const run = await rescued(t, [SILENT], { plugins: [remind] })
  await run.say('Why is that?')
  assert.match(run.requests.agent.at(-1).text, /Note/)
  assert.equal(run.requests.agent.length, 3)
})

test('nothing is sent after a cancel', async t => {
  const run = await rescued(t, [{ ...SILENT, hang: true }])
  const turn = run.say('Why is that?')
  await until(() => run.requests.agent[0]?.sent >= REASONING.length)
  run.cancel()
  await turn
  assert.deepEqual([kinds(run), run.notices], [['aborted'], []])
})

test('a capped step is asked for shorter thinking, and its turn then runs tools and completes', async t => {
  const run = await rescued(t, [CAPPED, calls(bash('a')), calls(bash('b')), calls(bash('c')), 'Done.'])
  await run.say('Why is that?')
  assert.match(run.notices[0].text, /output limit.*more briefly/)
  assert.deepEqual([run.results.length, run.replies.at(-1), kinds(run)], [3, 'Done.', ['completed']])
  assert.deepEqual(actions(run), ['steer cap'])
})

test('the cap stays visible when no rescue follows', async t => {
  for (const [agent, rescue] of [
    [[CAPPED], { dryRun: true }],
    [[{ ...CAPPED, calls: [['bash', '{"comm']] }], { dryRun: true }],
    [[{ ...CAPPED, text: 'The first half of' }], {}],
    [[{ text: '<tool_call>{"name": "bash", "argu', finish: 'length' }], { dryRun: true }],
  ]) {
    const run = await rescued(t, agent, { rescue })
    await run.say('Why is that?')
    assert.deepEqual([kinds(run), run.notices.length], [['max-tokens'], 0])
  }
})

test('a call cut off by the cap never runs, and the step is tried again on the same budget', async t => {
  const cutOff = { ...CAPPED, calls: [['bash', '{"command": "rm -rf /tmp/bui']] }
  const run = await rescued(t, [cutOff, calls(bash('a')), calls(bash('b')), 'Done.'])
  await run.say('Clean the build')
  assert.deepEqual([run.results.map(({ text }) => text), kinds(run)], [['a', 'b'], ['completed']])
  assert.match(run.requests.agent[1].last, /output limit/)

  const hopeless = await rescued(t, [cutOff])
  await hopeless.say('Clean the build')
  assert.equal(hopeless.requests.agent.length, 3)
})

test("the user's own texts replace ours", async t => {
  const run = await rescued(t, [SILENT, CAPPED, 'Done.'], { rescue: { steerText: 'Speak.', steerTextCapped: 'Shorter.' } })
  await run.say('Why is that?')
  assert.deepEqual(run.notices.map(({ text }) => text), ['Speak.', 'Shorter.'])
})

test('an empty turn that repeated itself is named as repetition', async t => {
  const run = await rescued(t, [{ loop: 'Let me check the file again. ', times: 200, finish: 'length' }, 'Done.'], { config: { breaker: { enabled: false } } })
  await run.say('Why is that?')
  assert.match(run.notices[0].text, /repeating itself/)
  assert.deepEqual(actions(run), ['steer repetition'])
})

test('a subagent that ends through a tool is left alone, and a silent one is rescued', async t => {
  const tools = { structured_output: (_, exec) => exec.concludeTurn() }
  const run = await rescued(t, [SILENT, { ...SILENT, calls: [['structured_output', {}]] }], { tools })
  const child = await run.spawn({ origin: 'subagent' })
  await child.say('Count the files')
  assert.deepEqual([child.notices.length, kinds(child), run.requests.agent.length], [1, ['completed'], 2])
})

test('a reply that only quotes tool markup passes', async t => {
  const run = await rescued(t, ['Qwen wraps each call in `<tool_call>` and `</tool_call>`.'])
  await run.say('How are calls marked?')
  assert.deepEqual(run.notices, [])
})

test('an announced action is pushed on once a tiny call confirms it, with no permission granted', async t => {
  const run = await rescued(t, [...ANNOUNCED, calls(bash('git stash pop')), 'Applied.'], { aside: [STEP_IN] })
  await run.say('Rebase my patch')
  assert.deepEqual([run.replies.at(-1), run.requests.aside.length], ['Applied.', 1])
  assert.match(run.notices[0].text, /grants no permission/)
  assert.deepEqual(actions(run), ['steer unfinished'])
})

test('an announcement passes when the confirmation says no or fails', async t => {
  for (const answer of [LET_PASS, 'It depends.', { status: 500 }]) {
    const run = await rescued(t, ANNOUNCED, { aside: [answer] })
    await run.say('Rebase my patch')
    assert.deepEqual([run.notices, kinds(run), actions(run)], [[], ['completed'], ['pass unfinished']])
  }
})

test('no confirmation is asked for a question, or with the setting off', async t => {
  for (const [agent, rescue] of [
    [[ANNOUNCED[0], 'Shall I reapply the patch now?'], {}],
    [ANNOUNCED, { unfinished: false }],
  ]) {
    const run = await rescued(t, agent, { rescue, aside: [STEP_IN] })
    await run.say('Rebase my patch')
    assert.deepEqual([run.requests.aside, run.notices], [[], []])
  }
})
