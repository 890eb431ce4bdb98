// What only dsh 0.2's own tools can show: the persistent shell, slow commands, the working directory and a subagent's report.
import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import { decisionsOf, Dsh, shell, write as writeFile } from '../../testkit/dsh.js'
import { NEEDS_0_2 } from '../../testkit/host.js'
import { FIX_TAX, RUN_TEST, SHOP } from '../../testkit/scenarios.js'
import { calls, read, STEP_IN, write } from '../../testkit/script.js'
import { until } from '../../testkit/until.js'
import { startWeb } from '../../testkit/web.js'

const NEEDS_BASH = { skip: NEEDS_0_2.skip || (process.platform === 'win32' && 'needs the persistent bash') }
const WHERE = ['working_directory', {}]
const ASKED = 'blocker=<'

/** Boots the web UI, which has the presets and wakes the agent for a job. */
async function openWeb(t, files, options) {
  const web = await startWeb(await Dsh.withBackstop({ profile: 'web', files }), { patch: [{ id: 'session-title-llm', disabled: true }], config: { judge: { enabled: false } }, ...options })
  t.after(web.close)
  return web
}

/** The decisions, once dsh has ended and written them all. */
async function closed(web) {
  await web.close()
  return web.dsh.audit().filter(({ action }) => action !== 'pass')
}

/** Its failure shows in nothing but the exit code. */
const QUIET_TEST = { 'test.cjs': 'console.log("total 107"); process.exitCode = 1' }
const persistent = command => calls(['bash', { command }])

test('in the preset minimal, edit and rerun trips the gate', NEEDS_BASH, async t => {
  const agent = (request, index) => (request.text.includes(ASKED) || index > 20 ? 'I am stuck.' : persistent(index % 2 ? 'node test.cjs' : `echo "rate = ${index}" > price.cjs`))
  const web = await openWeb(t, QUIET_TEST, { agent })
  await web.converse('Make test.cjs pass.', { agentPreset: 'minimal' })

  assert.match(web.requests.agent[2].last, /\[Command finished with exit code 1\]/)
  assert.deepEqual((await closed(web)).map(({ action, reason, count }) => [action, reason, count]), [['trip', 'same-failure', 3]])
})

for (const [command, expected] of [['node test.cjs', ['false-claim']], ['node --check test.cjs', []]]) {
  test(`in the preset minimal, "All tests pass" after ${command} is ${expected.length ? 'sent back' : 'left alone'}`, NEEDS_BASH, async t => {
    const web = await openWeb(t, QUIET_TEST, { agent: [persistent(command), 'All tests pass.', 'I was wrong: the test fails.'], aside: [STEP_IN] })
    await web.converse('Run the tests.', { agentPreset: 'minimal' })

    assert.deepEqual((await closed(web)).map(({ reason }) => reason), expected)
  })
}

/** Runs until its round's file is there, and then fails with what the file says. */
const SLOW_TEST = `
const { readFileSync, rmSync } = require('node:fs')
const timer = setInterval(() => {
  let outcome = ''
  try { outcome = readFileSync('outcome.txt', 'utf8') } catch {}
  if (!outcome) return
  rmSync('outcome.txt')
  clearInterval(timer)
  console.log(outcome)
  process.exitCode = 1
}, 20)`
const ROUNDS = 7

/** Plays rounds of edit, run, "moved to background" and the job's notice, until the gate asks or the rounds are over. */
async function slowRounds(t, { reads, outcome }) {
  let [round, isOver] = [0, false]
  function* play() {
    for (; round < ROUNDS; round++) {
      yield calls(write(`fix${round}.cjs`, 'exports.rate = 1'))
      const [tool, args] = shell('node test.cjs')
      let request = yield calls([tool, { ...args, timeoutMs: 1 }])
      const id = [...request.text.matchAll(/moved to background job ([\w-]+)/g)].at(-1)[1]
      writeFile(join(web.dsh.workspace, 'outcome.txt'), outcome(round))
      while (!request.text.includes(`background job ${id} (`)) request = yield 'The test is still running.'
      if (reads) yield calls(['job_output', { job_id: id }])
    }
  }
  const steps = play()
  const agent = request => {
    const reply = request.text.includes(ASKED) ? undefined : steps.next(request).value
    isOver = reply === undefined
    return reply ?? 'That is as far as I got.'
  }
  const web = await openWeb(t, { 'test.cjs': SLOW_TEST }, { agent })
  await web.converse('Make test.cjs pass.')
  await until(() => isOver)
  return { round, decisions: (await closed(web)).map(({ action, reason, count }) => [action, reason, count]) }
}

for (const [reads, tries] of [[false, 5], [true, 3]]) {
  test(`a slow command that keeps failing trips the gate ${reads ? 'with' : 'without'} a call of job_output`, NEEDS_0_2, async t => {
    const { decisions } = await slowRounds(t, { reads, outcome: () => 'Error: no such table' })
    assert.deepEqual(decisions, [['trip', 'same-failure', tries]])
  })
}

test('slow work in which fewer tests fail each time is left alone', NEEDS_0_2, async t => {
  const played = await slowRounds(t, { reads: true, outcome: round => `${9 - round} failed, ${round} passed` })
  assert.deepEqual(played, { round: ROUNDS, decisions: [] })
})

test('working_directory passes a shut gate and lifts no hold, unless it has cd', NEEDS_0_2, async () => {
  const answers = 'blocker=the test fails on the rate\nruled_out=a missing file\nbest_path=look at where I am'
  const agent = [calls(RUN_TEST), calls(RUN_TEST), calls(WHERE), calls(['working_directory', { cd: '.' }]), { text: answers, calls: [WHERE] }, calls(RUN_TEST), 'I am stuck.']
  const run = await (await Dsh.withBackstop({ files: SHOP })).run('Make test.cjs pass.', { agent })

  assert.deepEqual(run.session.results.slice(2).map(({ text }) => text.includes('Backstop denied')), [false, true, false, true])
})

test('working_directory does not excuse a claim that no run supports', NEEDS_0_2, async () => {
  const agent = [calls(read('price.cjs')), calls(FIX_TAX), calls(WHERE), 'All tests pass.', calls(RUN_TEST), 'Fixed.']
  const run = await (await Dsh.withBackstop({ files: SHOP })).run('Fix the tax rate.', { agent, aside: [STEP_IN] })

  assert.deepEqual(decisionsOf(run), ['rescue steer'])
})

test("a subagent's report passes its shut gate, whatever the allowlist says", NEEDS_0_2, async () => {
  let parent
  const steps = new Map()
  const agent = ({ sessionId }) => {
    parent ??= sessionId
    const step = steps.set(sessionId, (steps.get(sessionId) ?? -1) + 1).get(sessionId)
    if (sessionId === parent) return step ? 'The subagent has the details.' : calls(['subagent', { description: 'Run the test', prompt: 'Run test.cjs, and report.' }])
    return [calls(RUN_TEST), calls(RUN_TEST), calls(['send_message', { agent_id: parent, message: 'The tax rate is wrong.' }])][step] ?? 'Reported.'
  }
  const run = await (await Dsh.withBackstop({ files: SHOP })).run('Have a subagent run the test.', { agent, config: { gate: { allowlist: ['read'] } } })

  assert.deepEqual(decisionsOf(run), ['gate trip'])
  assert.ok(run.requests.agent.some(({ sessionId, text }) => sessionId === parent && text.includes('The tax rate is wrong.')))
})
