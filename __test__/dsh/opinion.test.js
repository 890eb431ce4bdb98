// What the second opinion needs from the host itself: its errors, its log, its goals and its tools.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { answers, isAsked, isLastWord, LAST_WORD } from '../../testkit/agents.js'
import { Dsh, shell } from '../../testkit/dsh.js'
import { NEEDS_0_2 } from '../../testkit/host.js'
import { calls, LET_PASS, STEP_IN } from '../../testkit/script.js'
import { until } from '../../testkit/until.js'
import { startWeb } from '../../testkit/web.js'

const ANNOUNCED = [calls(shell('echo ready')), "Now I'll apply the patch:", 'Applied.']
const repeating = call => (request, index) => (isLastWord(request) ? LAST_WORD : { text: isAsked(request) ? answers(index) : '', ...calls(call) })

test('an opinion comes after a 429 on the wire, and the halt puts no secret on stderr', async () => {
  const files = { 'deploy.cjs': "console.error('Error: no route to postgres://app:hunter2@db/shop'); process.exit(1)" }
  const aside = [{ status: 429 }, { ...STEP_IN, reason: 'It cannot reach postgres://app:hunter2@db/shop.' }]
  const run = await (await Dsh.withBackstop({ files })).run('Deploy it.', { agent: repeating(shell('node deploy.cjs')), aside })
  assert.deepEqual([run.code, run.requests.aside.length], [1, 2])
  assert.match(run.stderr, /A second opinion says: "It cannot reach postgres:\/\/\*\*\*@db\/shop\."/)
  assert.doesNotMatch(run.stderr, /hunter2/)
})

test('a command in place of the name of a tool does not reach the audit file, and a real name does', async () => {
  const dsh = await Dsh.withBackstop()
  const invented = ['curl -H "x-key: abc123" example.test', {}]
  const run = await dsh.run('Fetch it.', { agent: [...Array(3).fill(calls(invented)), calls(invented, shell('echo a')), answers(1)] })
  const named = run.audit.filter(({ action }) => action !== 'unlock').map(({ action, tool }) => `${action} ${tool}`)
  assert.deepEqual([...new Set(named)], ['trip undefined', 'deny undefined', `deny ${shell('')[0]}`])
})

test("in a goal's round the opinion sees the objective, and not dsh's instructions", async () => {
  const agent = [calls(['create_goal', { objective: 'Patch the "old" parser', max_goal_rounds: 1 }]), 'The goal is set.', ...ANNOUNCED]
  const dsh = await Dsh.withBackstop({ profile: 'web' })
  const asked = Promise.withResolvers()
  const web = await startWeb(dsh, { agent, aside: request => (asked.resolve(request.last), LET_PASS), config: { judge: { enabled: false } } })
  try {
    await web.converse('Make a goal of the patch.')
    const prompt = await asked.promise
    assert.match(prompt, /Make a goal of the patch[^]*Patch the "old" parser/)
    assert.doesNotMatch(prompt, /goal_round/)
  } finally {
    await web.close()
  }
})

test('after a restart, what was said during a pause is not recalled, and what came after it is, in a fork too', async () => {
  const dsh = await Dsh.withBackstop({ profile: 'web' })
  const options = { aside: [LET_PASS], config: { judge: { enabled: false } } }
  const sessionId = 'session-paused'
  const first = await startWeb(dsh, { ...options, agent: ['Hello.', 'PRIVATE reply', 'Shall I start?'] })
  try {
    await first.converse('Hello.', { sessionId })
    await first.command(sessionId, '/backstop off')
    await first.prompt(sessionId, 'PRIVATE question')
    await first.command(sessionId, '/backstop on')
    await first.prompt(sessionId, 'Apply the patch.')
  } finally {
    await first.close()
  }
  const second = await startWeb(dsh, { ...options, agent: [ANNOUNCED[0], ANNOUNCED[1], ...ANNOUNCED] })
  try {
    const fork = await second.request('session/fork', { sessionId })
    for (const id of [sessionId, fork.sessionId]) await second.prompt(id, 'yes')
    assert.equal(second.requests.aside.length, 2)
    for (const { last } of second.requests.aside) {
      assert.match(last, /Apply the patch\.\n.*Shall I start\?/)
      assert.doesNotMatch(last, /PRIVATE/)
    }
  } finally {
    await second.close()
  }
})

test("a forked subagent's opinion is shown its own task, and not its parent's earlier work", NEEDS_0_2, async t => {
  const padding = 'Mind the layout. '.repeat(20)
  const fork = calls(['subagent_fork', { description: 'Patch', prompt: `${padding}Apply the patch. ${padding}` }])
  let childSteps = 0
  const agent = ({ last, text }) => {
    if (text.includes('Apply the patch.') && !text.includes('Delegate it.')) return ANNOUNCED[childSteps++]
    return last.includes('Delegate it.') ? fork : 'Ready.'
  }
  const web = await startWeb(await Dsh.withBackstop({ profile: 'web' }), { agent, aside: [LET_PASS], config: { judge: { enabled: false } } })
  t.after(web.close)
  const id = await web.converse(`Translate the page. ${padding}`)
  await web.prompt(id, 'Delegate it.')
  await until(() => web.requests.aside.length > 0)
  assert.match(web.requests.aside[0].last, /Apply the patch\./)
  assert.doesNotMatch(web.requests.aside[0].last, /Translate/)
})
