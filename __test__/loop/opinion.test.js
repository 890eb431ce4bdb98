// The second opinion, whichever guard asks for it: how it is read, what it sees, and how it is got.
import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { commands, endless } from '../../testkit/agents.js'
import { eventsOf } from '../../testkit/host.js'
import { bash, calls, LET_PASS, start, STEP_IN } from '../../testkit/loop.js'
import { isAside } from '../../testkit/script.js'

const ANNOUNCED = [calls(bash('ls')), "Now I'll apply the patch:", 'Applied.']
const FAILING = endless.bind(null, () => ({ tool: 'bash', args: { command: 'make' }, output: 'make: *** No rule to make target\n[exit code: 2]' }))

/** A host whose stderr is in `run.told`. By default its agent's ending asks for one opinion, and the turn waits for that. */
async function begin(t, aside, { config, ...options } = {}) {
  const told = []
  t.mock.method(console, 'error', line => told.push(line))
  const run = await start(t, { agent: ANNOUNCED, aside, ...options, config: { judge: { enabled: false }, ...config } })
  return Object.assign(run, { told, opinions: () => run.audit().filter(({ calls }) => calls > 0) })
}

describe('reading it', () => {
  for (const reply of ['Is it repeating? Yes. But the user asked for it, so it is not stuck.', 'Not stuck: it runs with --yes', "No, it's not making progress"]) {
    test(`"${reply}" is no answer, which neither ends the work at once nor lets it run for ever`, async t => {
      const agent = FAILING()
      const run = await begin(t, [reply], agent)
      await run.say('Build it')
      assert.ok(run.opinions().every(({ opinion, noAnswer }) => opinion === undefined && noAnswer === 'unreadable'))
      assert.ok(run.requests.agent.length > 50)
      assert.match(run.ends[0].error.message, /without a second opinion, because its reply held no verdict/)
    })
  }

  for (const auditText of [false, true]) {
    test(`the reason is quoted to the user, and is on file only with auditText (${auditText})`, async t => {
      const run = await begin(t, [{ ...STEP_IN, reason: 'It runs "make" again.' }], { ...FAILING(), config: { auditText } })
      await run.say('Build it')
      assert.ok(run.ends[0].error.message.includes(`A second opinion says: "It runs 'make' again."`))
      assert.equal(JSON.stringify(run.audit()).includes('again.'), auditText)
    })
  }

  test('a Chinese conversation is asked for a Chinese reason and the same verdicts', async t => {
    const run = await begin(t, ['**reason**：只说不做。\n**verdict**：wrong'], { agent: [calls(bash('ls')), '接下来我来修改配置：', '改好了。'] })
    await run.say('请修改配置')
    assert.match(run.requests.aside[0].last, /理由用中文写[^]*verdict=<fine or wrong>$/)
    assert.equal(run.opinions()[0].opinion, true)
  })
})

describe('what it sees', () => {
  const REQUEST = 'Press ArrowDown 40 times'
  const round = (objective, n) => [`<goal_round>\nObjective: ${JSON.stringify(objective)}\nRound: ${n}/256\n\nContinue working toward the objective.\n</goal_round>`, { kind: 'goal' }]
  const LOOP = { loop: 'I press the key once more. ', times: 300, channel: 'text' }

  for (const [guard, script] of Object.entries({ gate: Array(45).fill(calls(bash('press'))).concat('Done.'), breaker: [LOOP], rescue: ANNOUNCED })) {
    test(`the ${guard} shows the exchange before a short message`, async t => {
      const run = await begin(t, [LET_PASS], { agent: ['Shall I start?', ...script], config: { gate: { enabled: guard === 'gate', allowlist: ['bash'] } } })
      await run.say(REQUEST)
      await run.say('yes')
      assert.match(run.requests.aside[0].last, /Press ArrowDown 40 times\n.*Shall I start\?\n.*yes\n/)
    })
  }

  for (const isLoadedLate of [false, true]) {
    test(`a goal's objective stands for its rounds, also after "continue" (loaded late: ${isLoadedLate})`, async t => {
      const run = await begin(t, [LET_PASS], { agent: ['One.', 'Two.', ...ANNOUNCED], plugin: !isLoadedLate })
      for (const n of [1, 2]) await run.say(...round('Fill in the "long" form', n))
      if (isLoadedLate) await run.mount()
      await run.say('continue')
      const { last } = run.requests.aside[0]
      assert.deepEqual([last.match(/Fill in the "long" form/g).length, last.includes('goal_round')], [1, false])
    })
  }

  test("a subagent's task stays when its parent tells it more", async t => {
    const run = await begin(t, [LET_PASS], { agent: ['Ready.', ...ANNOUNCED] })
    const child = await run.spawn({ origin: 'subagent' })
    await child.say(REQUEST)
    await child.say(`Mind this too: ${'the list scrolls, '.repeat(200)}`, { kind: 'agent-message' })
    assert.match(run.requests.aside[0].last, /Press ArrowDown 40 times[^]*Mind this too/)
  })

  /** The prompt about a subagent that has inherited `history` from its parent, and is then told `messages`. */
  async function promptOfFork(t, history, [task, ...later]) {
    const run = await begin(t, [LET_PASS], { agent: [...Array(history.length + later.length).fill('Ready.'), ...ANNOUNCED] })
    for (const text of history) await run.say(text)
    // What is inherited is told by its time, which has to be before the fork's.
    await sleep(2)
    const fork = await run.spawn({ origin: 'subagent', parentSession: 'main', seed: [...eventsOf(run.agent.session)] })
    await fork.say(task)
    for (const text of later) await fork.say(text, { kind: 'agent-message' })
    return run.requests.aside[0].last
  }

  test("a forked subagent's task is not crowded out by what it has inherited", async t => {
    const padding = 'Mind the layout. '.repeat(20)
    const history = ['first', 'second', 'third'].map(page => `Translate the ${page} page. ${padding}`)
    for (const later of [[], ['Faster.', 'Not so fast.', 'Go back.', 'Good.']]) {
      const prompt = await promptOfFork(t, history, [`${padding}${REQUEST} ${padding}`, ...later])
      assert.match(prompt, /Press ArrowDown 40 times/)
      assert.doesNotMatch(prompt, /Translate/)
    }
  })

  test("a forked subagent's short task comes with what it leans on, and outlasts that", async t => {
    assert.match(await promptOfFork(t, [REQUEST], ['Do it in the second tab.']), /Press ArrowDown 40 times[^]*second tab/)
    assert.match(await promptOfFork(t, ['Hello.'], [REQUEST, 'Faster.', 'Not so fast.', 'Go back.', 'Good.']), /Press ArrowDown 40 times/)
  })
})

describe('a pause', () => {
  const PRIVATE = [
    { text: 'PRIVATE words', ...calls(['todo_write', { todos: [{ content: 'PRIVATE todo', status: 'pending' }] }], bash('npm test PRIVATE')) },
    'PRIVATE reply',
  ]
  const LATER = [...Array(42).fill(calls(bash('ls'))), 'All done, and all tests pass. Now I will commit:', 'Committed.']
  const shell = command => (command === 'ls' ? 'a' : { stderr: 'FAIL PRIVATE output', exitCode: 1 })

  async function paused(t, agent) {
    const { plugins, type } = commands()
    const config = { judge: { enabled: true, dryRun: false, minReplyChars: 1 }, gate: { allowlist: ['bash'] } }
    const run = await begin(t, ({ last }) => (last.includes('verdict=') ? LET_PASS : '1:10 2:10 3:10 4:10 5:10'), { agent, shell, plugins, config, tools: { todo_write: () => 'ok' } })
    type(run, 'off')
    return Object.assign(run, { resume: () => type(run, 'on'), sent: () => run.requests.aside.map(({ text }) => text).join('\n') })
  }

  /** The next load finds a message that it has not seen, and so starts from the conversation's history. */
  async function restart(run) {
    await run.unmount()
    await run.say('A job has ended.', { kind: 'tool-jobs' })
    await run.mount()
  }

  for (const when of ['never', 'during it', 'after it']) {
    test(`nothing that was said during it is sent later (restart: ${when})`, async t => {
      const run = await paused(t, [...PRIVATE, ...(when === 'never' ? [] : ['Noted.']), ...LATER])
      await run.say('PRIVATE question')
      if (when === 'during it') await restart(run)
      run.resume()
      if (when === 'after it') await restart(run)
      await run.say('continue')
      assert.ok(['gate', 'rescue'].every(name => run.opinions().some(({ guard }) => guard === name)) && run.sent().includes('FIX:'))
      assert.doesNotMatch(run.sent(), /PRIVATE/)
    })
  }

  test('nor is it when the pause ends in the middle of that turn, whose reply is then not judged', async t => {
    const script = [PRIVATE[0], ...LATER]
    const run = await paused(t, (_, index) => (index === 1 && run.resume(), script[index]))
    await run.say('PRIVATE question')
    assert.match(run.sent(), /while Backstop was paused/)
    assert.doesNotMatch(run.sent(), /PRIVATE|FIX:/)
  })

  test('what was said after it is still recalled', async t => {
    const run = await paused(t, ['PRIVATE reply', 'Shall I start?', 'Noted.', ...ANNOUNCED])
    await run.say('PRIVATE question')
    run.resume()
    // The end of a pause is stored to the millisecond.
    run.audit()
    for (const now = Date.now(); Date.now() === now; );
    await run.say('Apply the patch')
    await restart(run)
    const before = run.requests.aside.length
    await run.say('yes')
    assert.match(run.requests.aside[before].last, /Apply the patch/)
    assert.doesNotMatch(run.sent(), /PRIVATE/)
  })
})

describe('getting it', () => {
  /** Each chunk of a side call takes `ms` on a clock that only this moves. */
  function slowly(t, ms) {
    t.mock.timers.enable({ apis: ['setTimeout'] })
    async function* paced(chunks) {
      for await (const chunk of chunks) yield (t.mock.timers.tick(ms), chunk)
    }
    return { apply: ctx => void ctx.on('llm/stream', (request, next) => (isAside(request) ? paced(next()) : next())) }
  }
  const thinking = chunks => ({ ...STEP_IN, reasoning: 'x'.repeat(100 * chunks), delta: 100 })

  for (const [name, ms, reply, config, noAnswer] of [
    ['is silent for 12 seconds at a time', 12_000, thinking(0), { opinionTimeoutMs: 90_000 }],
    ['thinks for 50 seconds', 1_000, thinking(44), {}],
    ['thinks for 70 seconds', 1_000, thinking(64), {}, 'timeout'],
    ['thinks for 70 seconds under a higher limit', 1_000, thinking(64), { opinionTimeoutMs: 90_000 }],
  ]) {
    test(`a model that ${name} ${noAnswer ? 'is given up' : 'is heard'}`, async t => {
      const run = await begin(t, [reply], { config, plugins: [slowly(t, ms)] })
      await run.say('Apply the patch')
      assert.deepEqual([run.opinions()[0].opinion, run.opinions()[0].noAnswer], [noAnswer ? undefined : true, noAnswer])
    })
  }

  test('a model that sends nothing is given up before the limit, and what it read is estimated', async t => {
    t.mock.timers.enable({ apis: ['setTimeout'] })
    const run = await begin(t, () => (t.mock.timers.tick(30_000), new Promise(() => {})))
    await run.say('Apply the patch')
    const [{ noAnswer, estimated, tokens }] = run.opinions()
    assert.deepEqual([noAnswer, estimated, tokens.output], ['timeout', true, 0])
    assert.ok(Math.abs(tokens.input - 0.3 * run.requests.aside[0].text.length) < 5)
    assert.match(run.told.join(), /did not answer in time\. Raise opinionTimeoutMs/)
  })

  for (const [name, first] of Object.entries({ 'a 429': { status: 429 }, 'a 503': { status: 503 }, 'the cap': { reasoning: 'Let me see', finish: 'length' } })) {
    test(`after ${name} it is tried once more, and nobody is told of a fault`, async t => {
      const run = await begin(t, [first, STEP_IN])
      await run.say('Apply the patch')
      const [{ opinion, calls, noAnswer, estimated }] = run.opinions()
      assert.deepEqual([opinion, calls, noAnswer, estimated, run.told], [true, 2, undefined, undefined, []])
      assert.deepEqual(run.requests.aside.map(({ maxTokens }) => maxTokens), [8000, name === 'the cap' ? 16_000 : 8000])
    })
  }

  test('a call that the end of the stream cuts short is estimated, and is no fault', async t => {
    const run = await begin(t, [{ reasoning: 'x'.repeat(100), hang: true }], { agent: [{ loop: 'One more line of the song.\n', times: 100, channel: 'text' }] })
    await run.say('Sing it 100 times')
    const [{ tokens, estimated, noAnswer }] = run.opinions()
    assert.deepEqual([tokens.input > 0, tokens.output, estimated, noAnswer, run.told], [true, 30, true, undefined, []])
  })

  test("it stays with the conversation's own model, whatever the judge's, until opinionModel is set", async t => {
    const other = { provider: 'other', model: 'wise' }
    const run = await begin(t, [LET_PASS], { agent: (_, index) => ANNOUNCED[index % 2], config: { judge: { enabled: false, model: other } } })
    await run.say('Apply the patch')
    run.writeSettings({ opinionModel: other })
    await run.say('Apply the next patch')
    assert.deepEqual(run.requests.aside.map(({ provider, model }) => `${provider}/${model}`), ['mock/mock', 'other/wise'])
  })

  test('a failure is told once with its cause, /backstop repeats it, and the error that follows names it', async t => {
    const { plugins, type } = commands()
    const run = await begin(t, [{ status: 401, message: 'Bad key: sk-abc123456' }], { ...FAILING(), plugins })
    await run.say('Build it')
    assert.ok(run.opinions().length > 1)
    assert.equal(run.told.length, 1)
    for (const text of [run.told[0], type(run, '')]) assert.match(text, /second opinion cannot work on mock\/mock.*was refused \(AUTH "Bad key: \*\*\*"\).*opinionModel/)
    assert.match(run.ends[0].error.message, /without a second opinion, because the API key is missing or was refused/)
  })

  test('with secondOpinion off the error says so, and there is no fault to tell', async t => {
    const run = await begin(t, [STEP_IN], { ...FAILING(), config: { secondOpinion: false } })
    await run.say('Build it')
    assert.deepEqual([run.requests.aside, run.told], [[], []])
    assert.match(run.ends[0].error.message, /secondOpinion is off/)
  })
})
