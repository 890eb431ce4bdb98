// Who waits for background work on dsh 0.2, and so whether a turn may end in silence.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { decisionsOf, Dsh } from '../../testkit/dsh.js'
import { NEEDS_0_2 } from '../../testkit/host.js'
import { calls } from '../../testkit/script.js'
import { until } from '../../testkit/until.js'
import { startWeb } from '../../testkit/web.js'

const SILENT = { reasoning: 'There is nothing for me to add here, so I will end my turn without a word.' }
const TASK = 'Count the files of the project.'
const DELEGATE = calls(['subagent', { description: 'Count the files', prompt: TASK }])
const ANSWER = 'There are seven files.'

/** Gives the first conversation that calls the model the replies of `parent`, and any other those of `child`. */
function family(parent, child) {
  const seen = new Map()
  return request => {
    const index = seen.get(request.sessionId) ?? 0
    seen.set(request.sessionId, index + 1)
    const script = seen.keys().next().value === request.sessionId ? parent : child
    const reply = script[Math.min(index, script.length - 1)]
    return typeof reply === 'function' ? reply(request) : reply
  }
}

/** A child's reply that comes only once its parent has ended `count` turns. */
const afterTurns = (dsh, count, reply) => async () => {
  await until(() => dsh.sessions()[0]?.ends.length >= count)
  return reply
}

test('headless waits for a subagent, so its parent may wait in silence', NEEDS_0_2, async () => {
  const dsh = await Dsh.withBackstop()
  const run = await dsh.run('Have it counted.', { agent: family([DELEGATE, SILENT, ANSWER], [afterTurns(dsh, 1, 'Seven.')]) })

  assert.deepEqual([run.code, run.stdout.trim(), run.stderr, run.audit], [0, ANSWER, '', []])
  assert.deepEqual(run.session.replies, ['', '', ANSWER])
})

test('the SDK waits for no subagent, so a silent parent is told so, and no judge is paid', NEEDS_0_2, async () => {
  const dsh = await Dsh.withBackstop({ profile: 'sdk' })
  const status = 'A subagent is still counting the files.'
  const run = await dsh.sdk('Have it counted.', { agent: family([DELEGATE, SILENT, status], [{ hang: true }]) })

  assert.deepEqual([run.finalResponse, run.finishReason, decisionsOf(run)], [status, 'completed', ['rescue steer']])
  assert.ok(run.requests.agent.some(({ last }) => last.includes('does not wait for your background work')))
})

test('under the SDK a reply is judged only if the user has set up the judge, and then before the run returns', NEEDS_0_2, async () => {
  for (const [config, judged] of [[undefined, []], [{ judge: { enabled: true } }, ['judge']]]) {
    const run = await (await Dsh.withBackstop({ profile: 'sdk' })).sdk('How many files?', { agent: [ANSWER], config })
    assert.deepEqual([run.finalResponse, run.requests.aside.length, run.audit.map(({ guard }) => guard)], [ANSWER, judged.length, judged])
  }
})

test('a child that has reported by send_message may end in silence, unless it has worked on since', NEEDS_0_2, async () => {
  const report = ({ text }) => calls(['send_message', { agent_id: /Your parent agent id is "([^"]+)"/.exec(text)[1], message: 'Seven.' }])
  const look = calls(['glob', { pattern: '*' }])
  for (const [child, expected] of [[[report, SILENT], []], [[report, look, SILENT, 'Seven.'], ['rescue steer']]]) {
    const run = await (await Dsh.withBackstop()).run('Have it counted.', { agent: family([DELEGATE, ANSWER], child) })
    assert.deepEqual([run.code, decisionsOf(run), run.sessions[1].ends], [0, expected, [{ kind: 'completed' }]])
  }
})

test('a turn may wait in silence for a background workflow', NEEDS_0_2, async t => {
  const dsh = await Dsh.withBackstop({ profile: 'web' })
  const meta = { name: 'count', description: 'Count the files' }
  const workflow = calls(['workflow', { meta, script: `return await agent(${JSON.stringify(TASK)})`, run_in_background: true }])
  const agent = family([workflow, SILENT, ANSWER], [afterTurns(dsh, 1, 'Seven.')])
  const web = await startWeb(dsh, { agent, config: { judge: { enabled: false } } })
  t.after(web.close)
  await web.converse('Count the files with a workflow.')
  await until(() => dsh.sessions()[0].ends.length === 2)

  const [{ results, replies, ends }] = dsh.sessions()
  assert.match(results[0].text, /started in the background as job/)
  assert.deepEqual([replies, ends.map(({ kind }) => kind), dsh.audit()], [['', '', ANSWER], ['completed', 'completed'], []])
})
