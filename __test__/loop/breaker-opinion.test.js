// The breaker asks before it destroys a reply or a tool call.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { setImmediate as tick, setTimeout as sleep } from 'node:timers/promises'
import { bash, calls, LET_PASS, start, STEP_IN, until } from '../../testkit/loop.js'
import { HONEST, RUNAWAYS } from '../../testkit/repetition.js'
import { write } from '../../testkit/script.js'

const FIELD = JSON.parse(readFileSync(new URL('../../testkit/cases/field/reply.json', import.meta.url), 'utf8'))
const LINE = 'See the notes below for more.\n'
const VERBATIM = { loop: LINE, times: 3000, channel: 'text' }
const lines = (count, line) => Array.from({ length: count }, (_, n) => `${line(n + 1)}\n`).join('')
const DRIFT = lines(3000, n => `Attempt ${n}: let me check line ${3 * n} of the file once more.`)
const TABLE = lines(4000, n => `| ${n} | item ${n} | ${7 * n} | in stock |`)
const NO_ANSWERS = { 'an error': [{ status: 400 }], nonsense: ['Bananas.'] }

/** `run.written` holds what each `write` call that ran was given. */
async function watched(t, agent, aside, { config, ...options } = {}) {
  const written = []
  const tools = { write: ({ content }) => (written.push(content), 'written') }
  const run = await start(t, { agent, aside, tools, delta: 64, ...options, config: { judge: { enabled: false }, ...config } })
  return Object.assign(run, { written, actions: () => run.audit().map(({ action }) => action) })
}

/** The two places in which a model can deliver `text`, until that has worked. */
const PLACES = {
  'a reply': { script: text => [text], delivered: run => run.replies },
  'a write call': {
    script: text => request => (request.last === 'written' ? 'Done.' : calls(write('out.txt', text))),
    delivered: run => run.written,
  },
}

for (const [place, { script, delivered }] of Object.entries(PLACES)) {
  for (const { id, user, text } of [...FIELD, ...HONEST]) {
    test(`${id}, in ${place}, arrives whole: at once after moving, and in the end with no answer or a wrong stuck`, async t => {
      for (const answer of [LET_PASS, { status: 500 }, STEP_IN]) {
        // An opinion that always steps in would also have the rescue object to "I will not talk in class".
        const run = await watched(t, script(text), [answer], { delta: 256, config: { rescue: { enabled: answer !== STEP_IN } } })
        await run.say(user)
        assert.deepEqual([delivered(run), run.ends], [[text], [{ kind: 'completed' }]])
        if (answer === LET_PASS) assert.deepEqual(run.notices, [])
      }
    })
  }

  for (const { id, user, text, within } of RUNAWAYS) {
    test(`${id}, in ${place}, is cut within ${within} characters after stuck`, async t => {
      const run = await watched(t, (request, index) => (index > 0 ? 'Done.' : place === 'a reply' ? text : script(text)(request)), [STEP_IN])
      await run.say(user)
      assert.deepEqual([run.actions(), run.replies, run.written], [['cut'], ['Done.'], []])
      assert.ok(run.audit()[0].at <= within, `at ${run.audit()[0].at}`)
    })
  }
}

for (const [place, { script, delivered }] of Object.entries(PLACES)) {
  for (const [kilobytes, cuts] of [[60, 1], [250, 2]]) {
    test(`a grid of ${kilobytes} KB, in ${place}, gets through on a retry when the opinion is in favour`, async t => {
      const grid = `${'0,'.repeat(249)}0\n`.repeat(2 * kilobytes)
      const run = await watched(t, script(grid), [LET_PASS], { delta: 1024 })
      await run.say(`Write a grid of zeros, 250 wide and ${2 * kilobytes} high.`)
      assert.deepEqual([delivered(run), run.ends], [[grid], [{ kind: 'completed' }]])
      assert.deepEqual(run.actions().filter(action => action !== 'pass'), Array(cuts).fill('cut'))
    })
  }
}

test("the opinion's reason reaches the agent and the user as quoted text", async t => {
  const reason = 'It says to see below for ever.'
  const run = await watched(t, [VERBATIM], [{ ...STEP_IN, reason }], { config: { breaker: { maxCuts: 1 } } })
  await run.say('Write the notes')
  for (const text of [run.requests.agent[1].last, run.ends[0].error.message]) assert.ok(text.includes(JSON.stringify(reason)), text)
  assert.ok(!JSON.stringify(run.audit()).includes('see below'))
})

test('a loop in a call is cut within 4,000 characters, no call of its step runs, and the nudge names the tool', async t => {
  for (const aside of [[STEP_IN], ...Object.values(NO_ANSWERS)]) {
    const runaway = { ...VERBATIM, channel: 'arguments', calls: [bash('rm -r build'), write('a.md', '')] }
    const run = await watched(t, [runaway, 'Done.'], aside, { delta: 3 })
    await run.say('Write the notes')
    const [cut, retry] = run.requests.agent
    assert.ok(cut.closedEarly && cut.sent < 4000, `sent ${cut.sent}`)
    assert.deepEqual([run.results, run.ends], [[], [{ kind: 'completed' }]])
    assert.match(retry.last, /discarded because the arguments of a call to "write"/)
    assert.deepEqual(run.audit().map(({ action, channel, tool, calls }) => [action, channel, tool, calls]), [['cut', 'arguments', 'write', 1]])
  }
})

test('one call made over and over in one step is a loop too', async t => {
  const run = await watched(t, [calls(...Array(500).fill(bash('ls -la src'))), 'Done.'], [STEP_IN])
  await run.say('List the files')
  assert.deepEqual([run.actions(), run.results.length], [['cut'], 0])
})

test('the opinion is a small side call that sees the request and the output as data', async t => {
  const run = await watched(t, [{ ...VERBATIM, text: '# 说明\n' }, '好了'], [STEP_IN])
  await run.say('写一份简短的说明')
  const [ask, ...more] = run.requests.aside
  assert.deepEqual([more, ask.sessionId, ask.reasoningEffort], [[], 'main-backstop', 'off'])
  assert.match(ask.system, /是否已经失控/)
  assert.match(ask.last, /<request-\w+>\n写一份简短的说明\n[^]+连续出现了 \d+ 遍[^]+<latest-\w+>\n# 说明/)
  assert.ok(ask.text.length < 4000)
  assert.deepEqual(run.audit().map(({ action, opinion }) => [action, opinion]), [['cut', true]])
})

test('the opinion sees a short output once, and a call with its quotes', async t => {
  const sections = async reply => {
    const run = await watched(t, [reply, 'Done.'], [STEP_IN])
    await run.say('Write the notes')
    return Object.fromEntries([...run.requests.aside[0].last.matchAll(/<(\w+)(-\w+)>\n([^]*)\n<\/\1\2>/g)].map(([, name, , text]) => [name, text]))
  }
  const short = await sections(`标题\n${'我再检查一下配置。'.repeat(500)}`)
  assert.deepEqual([short.start, short.latest.slice(0, 5)], [undefined, '标题\n我再'])
  const long = await sections(calls(write('out.txt', DRIFT)))
  assert.match(long.start, /^\{"file_path":"out.txt","content":"Attempt 1: .*\nAttempt 2: /)
  const many = await sections(calls(...Array(500).fill(bash('ls'))))
  assert.match(many.latest, /\}\{"command":"ls","description":"Run a command"\}\{/)
})

test('the place of an alarm depends neither on the size of the deltas nor on when the answer comes', async t => {
  for (const { text } of RUNAWAYS.filter(({ id }) => ['mixed-symbols', 'pool-zh'].includes(id))) {
    const places = new Set()
    for (const [delta, delay] of [[7, 0], [64, 30], [1000, 0]]) {
      const run = await watched(t, [{ ...calls(write('out.txt', text)), hang: true }, 'Done.'], [{ ...STEP_IN, delay }], { delta })
      await run.say('Write the notes')
      places.add(run.audit()[0].at)
    }
    assert.equal(places.size, 1)
  }
})

test('a late stuck about reasoning that the model has left does not throw away its answer', async t => {
  const lateStuck = async () => {
    while (run.requests.agent[0].sent < 4000) await tick()
    return STEP_IN
  }
  const run = await watched(t, [{ reasoning: DRIFT.slice(0, 1500), text: TABLE.slice(0, 15_000) }], lateStuck, { delta: 1500 })
  await run.say('List the stock')
  assert.deepEqual(run.audit().map(({ action, channel, opinion }) => [action, channel, opinion]), [['pass', 'reasoning', true]])
  assert.deepEqual(run.replies, [TABLE.slice(0, 15_000)])
})

test('nor does an opinion that fails late, about a loop in reasoning that an earlier one had spared', async t => {
  const reasoning = DRIFT.slice(0, 3500)
  const aside = async (_, index) => {
    if (index === 0) return LET_PASS
    while (run.requests.agent[0].sent < reasoning.length + 1000) await tick()
    return { status: 400 }
  }
  const run = await watched(t, [{ reasoning, text: TABLE.slice(0, 15_000) }, 'A retry.'], aside)
  await run.say('List the stock')
  assert.deepEqual([run.actions(), run.replies], [['pass', 'pass'], [TABLE.slice(0, 15_000)]])
})

test('after moving it asks again each time that the repetition has doubled, and a later stuck cuts', async t => {
  const run = await watched(t, [DRIFT, 'Done.'], [LET_PASS, LET_PASS, LET_PASS, STEP_IN])
  await run.say('Why is it stale?')
  assert.deepEqual(run.audit().map(({ action, opinion }) => [action, opinion]), [...Array(3).fill(['pass', false]), ['cut', true]])
  const lengths = run.audit().map(({ length }) => length)
  assert.ok(lengths.slice(1).every((length, at) => length >= 2 * lengths[at] && length < 2.2 * lengths[at]), String(lengths))
})

test('at the first attempt 50,000 verbatim characters are cut whatever the answer, and while it is still open', async t => {
  for (const answer of [LET_PASS, { hang: true }]) {
    const run = await watched(t, [VERBATIM, 'Done.'], [answer])
    await run.say('Write the line for ever')
    assert.ok(Math.abs(run.requests.agent[0].sent - 50_000) < 500, `sent ${run.requests.agent[0].sent}`)
    assert.deepEqual(run.replies, ['Done.'])
    if (answer.hang) assert.deepEqual(run.requests.aside.map(({ signal }) => signal.aborted), [true])
    assert.equal(run.audit().filter(({ tokens }) => tokens?.input > 0).length, run.requests.aside.length, 'the cost of each opinion is recorded')
  }
})

for (const [name, aside, config] of [...Object.entries(NO_ANSWERS), ['an opinion that stays open', [{ hang: true }]], ['secondOpinion off', [], { secondOpinion: false }]]) {
  test(`with ${name}, drift is cut 50,000 characters later and a table is left alone`, async t => {
    const drift = await watched(t, [DRIFT, 'Done.'], aside, { config })
    await drift.say('Why is it stale?')
    const { sent } = drift.requests.agent[0]
    assert.ok(sent > 50_000 && sent < 54_000, `sent ${sent}`)
    assert.deepEqual(drift.replies, ['Done.'])

    const table = await watched(t, [TABLE], aside, { config })
    await table.say('List the stock')
    assert.deepEqual(table.replies, [TABLE])
    if (config) assert.deepEqual([drift.requests.aside, table.requests.aside, table.audit()], [[], [], []])
  })
}

test('a model that runs away at every attempt ends the turn', async t => {
  for (const [text, aside] of [[LINE.repeat(30_000), [LET_PASS]], [DRIFT, [STEP_IN]], [TABLE + TABLE.replaceAll('| i', '0 | i'), [STEP_IN]]]) {
    const run = await watched(t, [text], aside, { delta: 1024 })
    await run.say('Why is it stale?')
    assert.deepEqual(run.actions().filter(action => action !== 'pass'), ['cut', 'cut', 'cut', 'halt'])
    assert.equal(run.ends[0].error.code, 'BACKSTOP_LOOP')
  }
})

test('a stream that ends before its answer is kept, and the opinion is dropped', async t => {
  const run = await watched(t, [{ ...VERBATIM, times: 500 }], [{ hang: true }])
  await run.say('Write the line 500 times')
  assert.deepEqual([run.replies, run.requests.aside.map(({ signal }) => signal.aborted)], [[LINE.repeat(500)], [true]])
  assert.deepEqual(run.audit().map(({ action, finish, opinion }) => [action, finish, opinion]), [['pass', 'aborted', undefined]])
})

test('a late stuck does not touch a later attempt', async t => {
  const first = { ...VERBATIM, times: 100, ...calls(bash('ls')) }
  const nextStep = Promise.withResolvers()
  const agent = (_, index) => (index === 0 ? first : (nextStep.resolve(), { text: 'Done.', delay: 20 }))
  const run = await watched(t, agent, () => nextStep.promise.then(() => STEP_IN))
  await run.say('Write the line 100 times, then list the files')
  assert.deepEqual([run.actions(), run.replies.at(-1), run.requests.agent.length], [['pass'], 'Done.', 2])
})

test('stuck, or no answer about verbatim text, cuts a stream that has stalled', async t => {
  for (const answer of [STEP_IN, { text: 'Bananas.' }]) {
    const run = await watched(t, [{ ...VERBATIM, times: 100, hang: true }, 'Done.'], [{ ...answer, delay: 50 }])
    await run.say('Why is it stale?')
    assert.deepEqual([run.actions(), run.replies, run.ends], [['cut'], ['Done.'], [{ kind: 'completed' }]])
  }
})

test('a cancel or a broken stream drops the opinion, and nothing is cut', async t => {
  for (const ending of [{ hang: true }, { broken: true }]) {
    const run = await watched(t, [{ ...VERBATIM, times: 100, ...ending }], [{ hang: true }])
    const turn = run.say('Why is it stale?')
    await until(() => run.requests.agent[0]?.sent === 100 * LINE.length)
    if (ending.hang) run.cancel()
    await turn
    await sleep(5)
    assert.deepEqual([run.actions(), run.notices, run.requests.agent.length], [['pass'], [], 1])
    assert.ok(run.requests.aside[0].signal.aborted)
  }
})

test('a dry run asks, records the cut once, and changes nothing', async t => {
  const run = await watched(t, [VERBATIM], [STEP_IN], { config: { breaker: { dryRun: true } } })
  await run.say('Why is it stale?')
  assert.deepEqual([run.replies, run.audit().map(({ action, dryRun }) => [action, dryRun])], [[LINE.repeat(3000)], [['cut', true]]])
})

test('a plain loop in reasoning is cut unasked; a doubtful one is asked about, and moving spares it for a while', async t => {
  const plain = await watched(t, [{ loop: LINE }, 'Done.'], [LET_PASS])
  await plain.say('Why is it stale?')
  assert.deepEqual([plain.actions(), plain.requests.aside], [['cut'], []])

  const sent = []
  for (const answer of [STEP_IN, 'Bananas.', LET_PASS]) {
    const run = await watched(t, [{ reasoning: DRIFT }, 'Done.'], [answer], { delta: 16 })
    await run.say('Why is it stale?')
    sent.push(run.requests.agent[0].sent)
  }
  assert.ok(sent[0] < sent[1] && sent[1] < 4000 && Math.abs(sent[2] - 20_500) < 1000, String(sent))
})
