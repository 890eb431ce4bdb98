// The last word, and what holds after any guard has ended a turn.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { answers, commands, isLastWord, LAST_WORD } from '../../testkit/agents.js'
import { bash, calls, message, start, STEP_IN } from '../../testkit/loop.js'

const codes = run => run.ends.map(({ kind, error }) => error?.code ?? kind)
const working = (_, index) => calls(bash(`echo ${index}`))
const JOB = { kind: 'tool-jobs' }

/** An agent that works until a limit of three steps, and then does as `last` says. */
const limited = (t, last, options) =>
  start(t, { agent: (request, index) => (isLastWord(request) ? last(index) : working(request, index)), config: { judge: { enabled: false }, limits: { steps: 3 } }, ...options })

test("the last word's request keeps its tools and its history, and its calls do not run", async t => {
  const run = await limited(t, () => ({ text: LAST_WORD, ...calls(bash('rm -r build'), ['read', { file_path: 'a' }]) }))
  await run.say('Count.')
  const [before, last] = run.requests.agent.slice(-2)
  assert.deepEqual([last.tools, last.messages.slice(0, before.messages.length)], [before.tools, before.messages])
  assert.deepEqual([run.results.slice(3).map(({ text }) => /this turn is ending/.test(text)), run.replies.at(-1), codes(run)], [[true, true], LAST_WORD, ['BACKSTOP_LIMIT']])
  assert.equal(run.requests.agent.length, 4)
})

test("a last word that fails gets dsh's retry, and if it fails for good the user still reads why the turn ends", async t => {
  const retryOnce = () => {
    let retries = 1
    return { apply: ctx => void ctx.on('agent/request-error', async (_, next) => (retries-- > 0 ? { kind: 'retry' } : next())) }
  }
  for (const [failures, reply] of [[1, LAST_WORD], [2, '']]) {
    const run = await limited(t, index => (index < 3 + failures ? { status: 500 } : LAST_WORD), { plugins: [retryOnce()] })
    await run.say('Count.')
    assert.deepEqual([codes(run), run.replies.at(-1), run.requests.agent.length], [['BACKSTOP_LIMIT'], reply, 5])
  }
})

test('a last word of leaked tool markup does not stay as the reply', async t => {
  const run = await limited(t, () => '<｜DSML｜invoke name="bash">\n<｜DSML｜parameter name="command">ls</｜DSML｜parameter>\n</｜DSML｜invoke>')
  await run.say('Count.')
  assert.deepEqual([codes(run), run.replies, run.requests.agent.length], [['BACKSTOP_LIMIT'], ['', '', ''], 4])
})

test("a later plugin's listener hears of the turn's end before it fails", async t => {
  const run = await limited(t, () => LAST_WORD)
  const heard = []
  await run.ctx.plugin({ apply: ctx => void ctx.on('agent/turn-stopping', ({ turn }) => void heard.push(turn)) })
  await run.say('Count.')
  assert.deepEqual([heard, codes(run)], [[1], ['BACKSTOP_LIMIT']])
})

test('a person who speaks during the last word carries the turn on', async t => {
  const run = await limited(t, index => (index === 3 && run.agent.steer(message('Go on, with the other sheet.')), LAST_WORD))
  await run.say('Count.')
  assert.deepEqual([codes(run), run.requests.agent.length], [['BACKSTOP_LIMIT'], 8])
})

const HALTS = {
  BACKSTOP_LIMIT: { agent: (request, index) => (isLastWord(request) ? LAST_WORD : working(request, index)), config: { limits: { steps: 3 } } },
  BACKSTOP_STUCK: { agent: [calls(bash('make'))], shell: [{ stderr: 'Error: no rule', exitCode: 2 }] },
  BACKSTOP_LOOP: { agent: [{ loop: 'Let me think about it again. ' }] },
  BACKSTOP_NO_REPLY: { agent: [{ reasoning: 'I should tell the user what I found in the table, in a sentence.' }] },
}

for (const [code, options] of Object.entries(HALTS)) {
  test(`after ${code} no wake-up reaches the model until a person speaks, and none is lost`, async t => {
    const run = await start(t, options)
    await run.say('Count.')
    const [sent, decided] = [run.requests.agent.length, run.audit().length]
    await run.say('The first job is done.', JOB)
    await run.say('The subagent is done.', { kind: 'subagent-settled' })
    assert.deepEqual([codes(run), run.requests.agent.length, run.audit().length], [Array(3).fill(code), sent, decided])
    assert.ok(run.ends[2].error.message.endsWith(run.ends[0].error.message))

    await run.say('continue')
    assert.match(run.requests.agent[sent].text, /The first job is done[^]*The subagent is done[^]*continue/)
  })
}

for (const [name, texts, source, lifts] of [
  ['a resumed goal', ['Round 2'], { kind: 'goal' }, true],
  ['a scheduled run', ['Check it'], { kind: 'schedule' }, true],
  ['a chat bridge', ['继续'], { kind: 'wechat' }, true],
  ['a plugin that repeats its prompt', ['Keep going, try 1', 'Keep going, try 2'], { kind: 'keep-going' }, false],
  ["another conversation's message", ['Are you done?'], { kind: 'agent-message' }, false],
]) {
  test(`${name} ${lifts ? 'ends' : 'does not end'} a halt`, async t => {
    const run = await limited(t, () => LAST_WORD)
    await run.say('Count.')
    for (const text of texts.slice(0, -1)) await run.say(text, source)
    const sent = run.requests.agent.length
    await run.say(texts.at(-1), source)
    assert.equal(run.requests.agent.length - sent, lifts ? 4 : 0)
  })
}

test('/backstop off ends a halt', async t => {
  const { plugins, type } = commands()
  const run = await start(t, { plugins, agent: (_, index) => (index < 4 ? working(_, index) : 'Noted.'), config: { limits: { steps: 3 } } })
  await run.say('Count.')
  type(run, 'off')
  await run.say('The job is done.', JOB)
  assert.deepEqual(codes(run), ['BACKSTOP_LIMIT', 'completed'])
})

test("a halted subagent's parent is told why, once, and its message carries the subagent on", async t => {
  const agent = ({ sessionId }) => (sessionId === 'child' ? calls(bash('make')) : 'Noted.')
  const run = await start(t, { ...HALTS.BACKSTOP_STUCK, agent, config: { judge: { enabled: false } } })
  await run.say('Delegate the build.')
  const child = await run.spawn({ id: 'child', origin: 'subagent', parentSession: 'main' })
  await child.say('Build it.')
  assert.match(child.ends[0].error.message, /say so in the main conversation/)
  assert.doesNotMatch(child.ends[0].error.message, /\/backstop|send "continue"/)

  for (const text of ['Background subagent child failed before it finished.', 'A job is done.']) await run.say(text, { kind: 'subagent-settled' })
  assert.equal(run.notices.length, 1)
  assert.match(run.notices[0].text, /Subagent child did not finish.*without answering the gate's questions/)

  const ran = child.results.length
  await child.say('I am done.', { kind: 'agent-message', senderSessionId: 'grandchild' })
  assert.equal(child.results.length, ran, "its own subagent's report does not")
  await child.say('Try the other target.', { kind: 'agent-message', senderSessionId: 'main' })
  assert.ok(child.results.length > ran)
})

test('a parent is told of every halted subagent, and not of a secret in its error', async t => {
  const agent = (request, index) => (request.sessionId === 'main' || isLastWord(request) ? 'Noted.' : { text: answers(index), ...calls(bash('./migrate')) })
  const shell = [{ stderr: 'Error: postgres://app:hunter2@db/shop has no such table', exitCode: 1 }]
  const run = await start(t, { agent, shell, aside: [STEP_IN], config: { judge: { enabled: false } } })
  await run.say('Delegate the migrations.')
  for (let n = 0; n < 7; n++) await (await run.spawn({ origin: 'subagent', parentSession: 'main' })).say('Migrate.')
  await run.say('They have failed.', { kind: 'subagent-settled' })
  assert.equal(run.notices[0].text.match(/did not finish.*has no such table/g).length, 7)
  assert.doesNotMatch(run.notices[0].text, /hunter2/)
})
