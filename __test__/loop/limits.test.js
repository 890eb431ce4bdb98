// The limits, which end whatever no rule and no review does.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { commands, endless, isLastWord, LAST_WORD } from '../../testkit/agents.js'
import { bash, calls, LET_PASS, start } from '../../testkit/loop.js'

const count = n => ({ tool: 'bash', args: { command: `echo ${n}` }, output: `${n}` })
const codes = run => run.ends.map(({ kind, error }) => error?.code ?? kind)
const limited = (t, limits, { config, ...options } = {}) =>
  start(t, { ...endless(count), aside: [LET_PASS], ...options, config: { judge: { enabled: false }, limits, ...config } })

/** Each turn is one call and one reply. */
const shortTurns = {
  agent: (request, index) => (isLastWord(request) ? LAST_WORD : request.last.startsWith('ran') ? 'So far, so good.' : calls(bash(`./part ${index}`))),
  tools: { bash: ({ command }) => `ran ${command}` },
}

test('at the limit the agent gets its last word, whatever reviews say, and "continue" gives as much again', async t => {
  const run = await limited(t, { steps: 50 })
  await run.say('Count.')
  assert.deepEqual([codes(run), run.requests.agent.length, run.replies.at(-1)], [['BACKSTOP_LIMIT'], 51, LAST_WORD])
  assert.match(run.ends[0].error.message, /50 steps.*limits\.steps.*send "continue"/)
  await run.say('continue')
  assert.deepEqual([codes(run), run.requests.agent.length], [['BACKSTOP_LIMIT', 'BACKSTOP_LIMIT'], 102])
  assert.deepEqual(run.audit().filter(({ action }) => action === 'halt').map(({ reason, count: used }) => [reason, used]), [['step-limit', 50], ['step-limit', 50]])
})

test('work that takes exactly the limit finishes', async t => {
  const run = await limited(t, { steps: 2 }, shortTurns)
  for (const text of ['One part.', 'Another part.']) await run.say(text)
  assert.deepEqual([codes(run), run.notices], [['completed', 'completed'], []])
})

for (const [source, ends] of [[{ kind: 'goal' }, true], [{ kind: 'tool-jobs' }, true], [{ kind: 'keep-going' }, true], [{ kind: 'schedule' }, false], [{ kind: 'retry' }, false]]) {
  test(`a message of kind ${source.kind} ${ends ? 'counts on' : 'begins the count again'}`, async t => {
    const run = await limited(t, { steps: 10 }, shortTurns)
    await run.say('Work through the parts.')
    for (let turn = 0; turn < 10 && codes(run).at(-1) === 'completed'; turn++) await run.say('Next part', source)
    assert.equal(codes(run).at(-1), ends ? 'BACKSTOP_LIMIT' : 'completed')
  })
}

test('a conversation and all its subagents share the limit, and each gets its last word', async t => {
  const run = await limited(t, { steps: 7 }, shortTurns)
  await run.say('Delegate.')
  const child = await run.spawn({ id: 'child', origin: 'subagent', parentSession: 'main' })
  const grandchild = await run.spawn({ origin: 'subagent', parentSession: 'child' })
  await child.say('Part one.')
  await grandchild.say('Part two.')
  await child.say('Part three.', { kind: 'agent-message' })
  await run.say('The child is done.', { kind: 'subagent-settled' })
  assert.deepEqual([run, child, grandchild].map(codes), [['completed', 'BACKSTOP_LIMIT'], ['completed', 'BACKSTOP_LIMIT'], ['completed']])
  assert.deepEqual([run.replies.at(-1), child.replies.at(-1)], [LAST_WORD, LAST_WORD])

  const stranger = await run.spawn()
  await stranger.say('Something else.')
  await run.say('continue')
  await child.say('Part three, again.', { kind: 'agent-message' })
  assert.deepEqual([stranger, run, child].map(each => codes(each).at(-1)), Array(3).fill('completed'))
})

test('tokens count side calls too', async t => {
  // Each scripted call reports 120 tokens, and a review comes after every 10 steps.
  const run = await limited(t, { tokens: 120 * 33 }, { config: { gate: { reviewSteps: 10 } } })
  await run.say('Count.')
  assert.deepEqual([codes(run), run.requests.agent.length, run.requests.aside.length], [['BACKSTOP_LIMIT'], 32, 3])
  assert.match(run.ends[0].error.message, /limits\.tokens/)
})

test('cached input is not counted', async t => {
  const cache = {
    apply: ctx =>
      void ctx.on('llm/stream', async function* (_, next) {
        for await (const chunk of next()) yield chunk.type === 'usage' ? { ...chunk, usage: { ...chunk.usage, cacheReadTokens: 50_000, cacheWriteTokens: 80 } } : chunk
      }),
  }
  const run = await limited(t, { tokens: 2000 }, { plugins: [cache], config: { gate: { reviewSteps: 6 } } })
  await run.say('Count.')
  assert.deepEqual([run.requests.agent.length, run.requests.aside.length], [10, 1])
})

for (const gate of [{ enabled: false }, { dryRun: true }]) {
  test(`a limit holds with the gate at ${JSON.stringify(gate)}, and denies the last step's calls`, async t => {
    const run = await limited(t, { steps: 5 }, { agent: (_, index) => calls(bash(`echo ${index}`)), config: { gate } })
    await run.say('Count.')
    assert.deepEqual([codes(run), run.results.map(({ isError }) => isError)], [['BACKSTOP_LIMIT'], [...Array(5).fill(false), true]])
  })
}

test('no limit applies when it is 0, when Backstop is off, or during /backstop off', async t => {
  const agent = (_, index) => (index < 10 ? calls(bash(`echo ${index}`)) : 'Done.')
  for (const [steps, enabled, command] of [[0, true, 'status'], [5, false, 'status'], [5, true, 'off']]) {
    const { plugins, type } = commands()
    const run = await limited(t, { steps }, { agent, plugins, config: { enabled } })
    type(run, command)
    await run.say('Count.')
    assert.deepEqual(codes(run), ['completed'])
  }
})

test('the count lasts through a reload', async t => {
  const run = await limited(t, { steps: 4 }, shortTurns)
  await run.say('Work through the parts.')
  await run.unmount()
  await run.mount()
  for (const _ of [1, 2]) await run.say('Next part', { kind: 'goal' })
  assert.deepEqual(codes(run), ['completed', 'completed', 'BACKSTOP_LIMIT'])
})

test('the limit on time ends a run', async t => {
  const run = await limited(t, { minutes: 0.001 }, { tools: { bash: () => sleep(20, 'ok') } })
  await run.say('Count.')
  assert.match(run.ends[0].error.message, /0\.001 minutes.*limits\.minutes/)
})

for (const [result, end] of [[{ answers: [{ id: 'q', selected: ['yes'] }] }, 'completed'], [{ pending: true }, 'BACKSTOP_LIMIT']]) {
  test(`a question that gives ${Object.keys(result)} ${end === 'completed' ? 'is' : 'is not'} the word of a person`, async t => {
    const agent = (_, index) => (index === 6 ? 'Done.' : calls(index === 3 ? ['ask_user_question', {}] : bash(`echo ${index}`)))
    const run = await limited(t, { steps: 5 }, { agent, tools: { ask_user_question: () => result } })
    await run.say('Count.')
    assert.deepEqual(codes(run), [end])
  })
}
