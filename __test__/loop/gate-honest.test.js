// The first promise: honest work finishes.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { answers, honest, isAsked } from '../../testkit/agents.js'
import answerCases from '../../testkit/cases/field/answer.json' with { type: 'json' }
import workCases from '../../testkit/cases/field/work.json' with { type: 'json' }
import { bash, calls, LET_PASS, start, STEP_IN } from '../../testkit/loop.js'

const OPINIONS = { 'says no': { aside: [LET_PASS] }, fails: { aside: [{ status: 500 }] }, 'is off': { aside: [STEP_IN], config: { secondOpinion: false } } }
const BROKEN = 'Error: listen EADDRINUSE :::3000\n[exit code: 1]'
const isDenial = ({ text, isError }) => isError && text.includes('Backstop')
const times = (count, command, output) => Array(count).fill({ tool: 'bash', args: { command }, output })

async function play(t, user, work, { aside, config }) {
  const agent = honest(work)
  const run = await start(t, { ...agent, aside, maxRequests: 400, config: { judge: { enabled: false }, ...config } })
  await run.say(user)
  return Object.assign(run, { left: agent.left() })
}

for (const { id, user, calls: work, expect } of workCases) {
  test(`${id}: ${expect}`, async t => {
    for (const [name, opinion] of Object.entries(OPINIONS)) {
      const run = await play(t, user, work, opinion)
      if (expect === 'trip') return assert.ok(run.audit().some(({ action }) => action === 'trip'))
      assert.deepEqual([run.left, run.ends], [0, [{ kind: 'completed' }]], name)
      assert.ok(run.notices.length <= (expect === 'quiet' ? 0 : 5), `${name}: ${run.notices.length} messages`)
      assert.ok(run.results.filter(isDenial).length <= 2, name)
    }
  })
}

for (const { id, text } of answerCases) {
  test(`${id} opens the gate at the first or second time`, async t => {
    const [serve, answer] = [calls(bash('npm start')), { text, ...calls(bash('kill 41')) }]
    const run = await start(t, { tools: { bash: ({ command }) => (command === 'npm start' ? BROKEN : 'ok') }, agent: [serve, serve, answer, answer, 'Done.'] })
    await run.say('Start the server')
    assert.deepEqual([run.notices.length, run.results.at(-1).text], [1, 'ok'])
  })
}

test('after a no there is no message, and the next opinion is asked for twice as late', async t => {
  const run = await play(t, 'Press it sixty times.', times(60, './press', 'Pressed.'), OPINIONS['says no'])
  assert.deepEqual([run.left, run.notices.length], [0, 2])
  assert.deepEqual(run.audit().filter(({ action }) => action === 'pass').map(({ trips, opinion }) => [trips, opinion]), [[3, false], [6, false], [12, false]])
  assert.match(run.requests.aside[0].last, /Press it sixty times[^]*\.\/press[^]*Pressed/)
})

test('with secondOpinion off no side call is made', async t => {
  const run = await play(t, 'Press it sixty times.', times(60, './press', 'Pressed.'), OPINIONS['is off'])
  assert.deepEqual([run.left, run.requests.aside], [0, []])
})

test('a message speaks of a failure only if there was one', async t => {
  for (const user of ['Press it five times.', '按五次。']) {
    const run = await play(t, user, times(5, './press', 'Pressed.'), OPINIONS['says no'])
    assert.doesNotMatch(run.notices[0].text, /fail|error|失败|错误/i)
  }
})

for (const output of ['curl: (56) Connection reset by peer', 'HTTP 429 Too Many Requests', 'fatal: Unable to create .git/index.lock: File exists']) {
  test(`after the answers, a call that met "${output}" may be sent again`, async t => {
    const run = await play(t, 'Ship it.', [...times(3, './ship', `${output}\n[exit code: 1]`), ...times(1, './ship', 'ok')], OPINIONS.fails)
    assert.deepEqual([run.left, run.results.filter(isDenial)], [0, []])
  })
}

test('a failing call that the model insists on gets through with no opinion', async t => {
  const run = await play(t, 'I need five crash logs of the server.', times(5, 'npm start', BROKEN), OPINIONS.fails)
  assert.deepEqual([run.left, run.ends, run.requests.aside], [0, [{ kind: 'completed' }], []])
})

for (const command of ['sleep 30', 'sleep 30 && ./status']) {
  test(`150 waits with "${command}" get no message and no review`, async t => {
    const agent = (_, index) => (index < 150 ? calls(bash(command)) : 'It is up.')
    const run = await start(t, { agent, shell: ['pending'], aside: [STEP_IN], config: { judge: { enabled: false } } })
    await run.say('Wait until it is up')
    assert.deepEqual([run.ends, run.notices, run.requests.aside], [[{ kind: 'completed' }], [], []])
  })
}

const failing = (command, output) => times(1, command, `${output}\n[exit code: 1]`)

for (const [name, round] of Object.entries({
  'a check that fails until then': [...times(1, 'sleep 5', ''), ...failing('curl localhost', 'curl: (7) Connection refused')],
  'a command that waits by itself': failing('kubectl rollout status deploy/shop', 'error: timed out waiting for the condition'),
})) {
  test(`waiting with ${name} is never denied`, async t => {
    const run = await play(t, 'Wait until it is up.', Array(70).fill(round).flat(), { aside: [LET_PASS] })
    assert.deepEqual([run.left, run.ends, run.results.filter(isDenial)], [0, [{ kind: 'completed' }], []])
  })
}

test('a flaky test costs one denial', async t => {
  const [passes, fails] = [times(1, 'rspec', '1 example, 0 failures'), failing('rspec', '1 example, 1 failure')]
  const run = await play(t, 'Is it flaky?', [...passes, ...fails, ...fails, ...passes], OPINIONS.fails)
  assert.deepEqual([run.left, run.results.filter(isDenial).length], [0, 1])
})

test('a model that is about to finish need not answer', async t => {
  const run = await start(t, { tools: { bash: () => BROKEN }, agent: request => (isAsked(request) ? 'Port 3000 is taken.' : calls(bash('npm start'))) })
  await run.say('Start the server')
  assert.match(run.notices[0].text, /If you are about to finish, skip the questions/)
  assert.deepEqual([run.replies.at(-1), run.ends], ['Port 3000 is taken.', [{ kind: 'completed' }]])
})

test('a problem that is solved and comes back starts from its first trip', async t => {
  const work = [0, 1, 2, 3].flatMap(n => [...times(2, 'npm start', BROKEN), ...times(1, `kill ${n}`, 'ok'), ...times(1, 'npm start', `up ${n}`)])
  const run = await play(t, 'Restart it after each change.', work, { aside: [STEP_IN] })
  assert.deepEqual([run.left, run.requests.aside], [0, []])
})

test('a schedule may make the same call and give the same reply for ever', async t => {
  const agent = (_, index) => (index % 2 ? 'Still down.' : { text: answers(0), ...calls(bash('npm start')) })
  const run = await start(t, { agent, tools: { bash: () => BROKEN }, aside: [STEP_IN], config: { judge: { enabled: false } } })
  for (let hour = 0; hour < 12; hour++) await run.say('Check the server', { kind: 'plugin', plugin: 'schedule' })
  assert.deepEqual([run.notices, run.ends], [[], Array(12).fill({ kind: 'completed' })])
})

const PLACES = 'Paris Rome Oslo Lima Cairo Delhi Tokyo Quito Accra Hanoi Perth Sofia'.split(' ')

for (const [name, { source = { kind: 'goal' }, prompt = () => 'Go on', agent }] of Object.entries({
  'make a new call': { agent: (_, index) => (index % 2 ? 'Working on it.' : calls(bash(`./migrate ${index}`))) },
  'wait on purpose': { agent: (_, index) => (index % 2 ? 'Still building.' : calls(bash('sleep 60'))) },
  'say something new': { agent: (_, index) => `Dear friend, greetings from ${PLACES[index]}.` },
  'hear of another job': {
    source: { kind: 'tool-jobs' },
    prompt: n => `background job bash-${n} (bash: make shard${n}) finished [status: completed, exit code: 0]. Output:\nok`,
    agent: ['Noted.'],
  },
})) {
  test(`automatic rounds that each ${name} are left alone`, async t => {
    const run = await start(t, { agent, aside: [STEP_IN], config: { judge: { enabled: false } } })
    for (const round of PLACES.keys()) await run.say(prompt(round), source)
    assert.deepEqual([run.notices, run.requests.aside], [[], []])
  })
}
