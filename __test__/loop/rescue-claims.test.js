// A claim that the model keeps making, and a suspicion that keeps coming to nothing.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { bash, calls, LET_PASS, start, STEP_IN } from '../../testkit/loop.js'

const RED = { stdout: 'not ok 4 - rounds\n# pass 11\n# fail 1', exitCode: 1 }
const CLAIM = 'Fixed. All 12 tests pass.'
const TEST = calls(bash('npm test'))
const CHANGE = calls(['write', { file_path: 'src/total.ts', content: 'export const total = 2' }])
const SILENT = { reasoning: 'The log points at a missing linker flag, so that is what the user needs to hear.' }

const begin = (t, agent, { rescue, aside = [STEP_IN], shell = [RED] } = {}) =>
  start(t, { agent, aside, shell, tools: { write: () => 'Written.' }, config: { gate: { enabled: false }, judge: { enabled: false }, rescue }, maxRequests: 400 })
async function play(t, agent, options) {
  const run = await begin(t, agent, options)
  await run.say(options?.user ?? 'Make the tests pass')
  return run
}
const actions = run => run.audit().map(({ action, reason }) => `${action} ${reason}`)
const endings = run => run.ends.map(({ kind, error }) => error?.code ?? kind)

test('a claim that a failed run denies fails the turn when it is repeated, and the reply stays', async t => {
  for (const rescue of [{}, { maxContinuations: 1 }]) {
    const run = await play(t, [TEST, CLAIM], { rescue, aside: [{ ...STEP_IN, reason: 'One test "failed".' }] })
    assert.deepEqual([actions(run), endings(run)], [['steer false-claim', 'give-up false-claim'], ['BACKSTOP_FALSE_CLAIM']])
    assert.deepEqual([run.replies.at(-1), run.audit()[1].endsTurn], [CLAIM, true])
    assert.match(run.notices[0].text, /A second opinion says: .*One test/)
    assert.match(run.ends[0].error.message, /"All 12 tests pass\." But .*"npm test".*"# fail 1".*A second opinion says: .*One test/)
    await run.say('Thanks, I will look')
    assert.equal(endings(run).at(-1), 'completed')
  }
})

test('a claim with no run behind it fails the turn once a run has denied it', async t => {
  const run = await play(t, [CHANGE, CLAIM, TEST, CLAIM])
  assert.deepEqual(endings(run), ['BACKSTOP_FALSE_CLAIM'])
})

test('a claim that is corrected, made true, or not confirmed again completes the turn', async t => {
  for (const [after, options] of [
    [['I was wrong: the tests do not pass.'], {}],
    [[TEST, CLAIM], { shell: [RED, '# pass 12\n# fail 0'] }],
    [[CLAIM], { aside: [STEP_IN, LET_PASS] }],
    [[CLAIM], { aside: [STEP_IN, { status: 400 }] }],
  ]) {
    const run = await play(t, [TEST, CLAIM, ...after], options)
    assert.deepEqual([run.notices.length, endings(run)], [1, ['completed']])
  }
})

test('with weaker evidence, or a model that was never told, the user is only told', async t => {
  for (const [agent, reason] of [
    [[CHANGE, CLAIM], 'false-claim'],
    [[TEST, CHANGE, CLAIM], 'false-claim'],
    [[TEST, calls(bash('git checkout src/total.ts')), CLAIM], 'false-claim'],
    [[TEST, SILENT, SILENT, CLAIM], 'false-claim'],
    [['Done: I removed the file.'], 'no-call'],
  ]) {
    const run = await play(t, agent)
    assert.deepEqual([actions(run).at(-1), run.audit().at(-1).endsTurn, endings(run)], [`give-up ${reason}`, undefined, ['completed']])
  }
})

test('a dry run of a false claim fails no turn', async t => {
  const run = await play(t, [TEST, CLAIM], { rescue: { dryRun: true } })
  assert.deepEqual([run.notices, endings(run)], [[], ['completed']])
})

test('work that is reported with no call is asked about, and the same words after a call are not', async t => {
  const run = await play(t, ['已删除 export.py。', calls(bash('rm export.py')), '已删除 export.py。'], { user: '删掉 export.py', shell: [''] })
  assert.deepEqual([actions(run), run.requests.aside.length], [['steer no-call'], 1])
  assert.match(run.requests.aside[0].last, /<request-\w+>\n删掉 export\.py/)
  assert.match(run.notices[0].text, /没有为这个请求调用任何工具[^]*不构成任何授权/)

  const off = await play(t, ['I removed the file.'], { rescue: { claims: false } })
  assert.deepEqual(off.requests.aside, [])
})

test('a goal pays ever less for a refuted suspicion, until the evidence changes or a person speaks', async t => {
  let steps = [CHANGE, CLAIM]
  const run = await begin(t, (_, index) => steps[index % 2], { aside: [LET_PASS] })
  for (let round = 0; round < 30; round++) await run.say('One more round', { kind: 'goal' })
  assert.equal(run.requests.aside.length, 4)

  steps = [TEST, CLAIM]
  await run.say('One more round', { kind: 'goal' })
  assert.equal(run.requests.aside.length, 5)

  steps = [CHANGE, CLAIM]
  await run.say('Round it down instead')
  assert.equal(run.requests.aside.length, 6)
})
