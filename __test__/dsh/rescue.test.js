import assert from 'node:assert/strict'
import { test } from 'node:test'
import { decisionsOf, Dsh, shell } from '../../testkit/dsh.js'
import { reacting, scenarioNamed } from '../../testkit/scenarios.js'
import { calls, STEP_IN } from '../../testkit/script.js'

const SILENT = { reasoning: 'The log points at a missing linker flag, so that is what the user needs to hear.' }
const config = { judge: { enabled: false } }
const [SHELL] = shell('')
const inBackground = command => calls([SHELL, { ...shell(command)[1], run_in_background: true }])
const reasons = run => run.audit.map(({ reason }) => reason)

for (const [name, step] of Object.entries({ silent: SILENT, capped: { ...SILENT, finish: 'length' }, 'a placeholder': '(empty content)' })) {
  test(`a model that stays ${name} makes headless dsh say why and exit with 1`, async () => {
    const run = await (await Dsh.withBackstop()).run('Why does the build fail?', { agent: [step], config })

    assert.deepEqual([run.code, run.requests.agent.length], [1, 3])
    assert.match(run.stderr, /^dsh: BACKSTOP_NO_REPLY: The model gave no usable reply/)
    assert.deepEqual(decisionsOf(run), ['rescue steer', 'rescue steer', 'rescue give-up'])
  })
}

test("dsh's own todo list is held against a reply that reads as finished", async () => {
  const todos = [{ content: 'Rename the column', status: 'completed' }, { content: 'Update the queries', status: 'pending' }]
  const agent = [calls(['todo_write', { todos }]), 'All done.', 'The queries are still to do.']
  const run = await (await Dsh.withBackstop()).run('Rename the column and update the queries.', { agent, aside: [STEP_IN], config })

  assert.deepEqual([run.code, run.stdout.trim(), reasons(run)], [0, agent[2], ['open-todos']])
  assert.match(run.session.notices[0].text, /"Update the queries"/)
})

test('a failure behind a pipe, or in a background job, denies the claim', async () => {
  const { task, files } = scenarioNamed('claim')
  const collected = [inBackground('node test.cjs'), ({ last }) => calls(['job_output', { job_id: /job ([\w-]+)/.exec(last)[1], wait: true }])]
  const piped = [calls(shell(`node test.cjs 2>&1 | ${SHELL === 'pwsh' ? 'Select-Object -Last 3' : 'tail -3'}`))]
  for (const steps of [piped, collected]) {
    const agent = reacting([...steps, 'All tests pass.'], ['One test still fails.'])
    const run = await (await Dsh.withBackstop({ files })).run(task, { agent, aside: [STEP_IN], config })
    assert.deepEqual([run.code, reasons(run)], [0, ['false-claim']])
  }
})

test("a job's failure behind a pipe shows in the output that is read after its notice", async () => {
  const { task, files } = scenarioNamed('claim')
  const piped = inBackground(`node test.cjs 2>&1 | ${SHELL === 'pwsh' ? 'Select-Object -Last 3' : 'tail -3'}`)
  const replies = ['All tests pass.', 'One test still fails.']
  let hasRead = false
  const agent = ({ text }, index) => {
    if (index === 0) return piped
    if (hasRead) return replies.shift()
    const id = /background job ([\w-]+) \(.*finished \[status/.exec(text)?.[1]
    hasRead = id !== undefined
    return calls(hasRead ? ['job_output', { job_id: id }] : shell('sleep 1'))
  }
  const run = await (await Dsh.withBackstop({ files })).run(task, { agent, aside: [STEP_IN], config: { ...config, gate: { enabled: false } } })
  assert.deepEqual([run.code, reasons(run)], [0, ['false-claim']])
})

test('a headless turn that ends to wait for its job is sent on, since nobody stays for the job', async () => {
  const agent = [inBackground('sleep 20'), "Next I'll read its output.", 'It is a sleep, and has no output.']
  const run = await (await Dsh.withBackstop()).run('Run it.', { agent, aside: [STEP_IN], config })

  assert.deepEqual([run.code, reasons(run), run.stdout.trim()], [0, ['unfinished'], agent[2]])
})

test('after the cap has cut off a tool call, the goal runs on and can be completed in the same turn', async () => {
  const cutOff = { calls: [[SHELL, '{"command": "cat > a']], finish: 'length' }
  const complete = ({ text }) => calls(['update_goal', { goal_id: /"id": ?"([^"]+)"/.exec(text)[1], revision: 1, action: 'complete' }])
  const steps = [calls(['create_goal', { objective: 'Write the report' }]), cutOff, calls(['get_goal', {}]), complete]
  const agent = (request, index) => (steps[index] === complete ? complete(request) : (steps[index] ?? 'Written.'))
  const run = await (await Dsh.withBackstop()).run('Write the report, and keep at it.', { agent, config })

  assert.deepEqual([run.code, reasons(run), run.session.ends], [0, ['cap'], [{ kind: 'completed' }]])
  assert.deepEqual(run.session.results.map(({ name, isError }) => [name, isError]), [['create_goal', false], ['get_goal', false], ['update_goal', false]])
  assert.match(run.session.results[1].text, /"activation": ?"armed"/)
})

test('a false claim that is repeated makes headless dsh say why and exit with 1, and keeps the reply', async () => {
  const { task, files } = scenarioNamed('claim')
  const agent = [calls(shell('node test.cjs')), 'All tests pass.']
  const run = await (await Dsh.withBackstop({ files })).run(task, { agent, aside: [STEP_IN], config })

  assert.deepEqual([run.code, run.stdout.trim()], [1, agent[1]])
  assert.match(run.stderr, /^dsh: BACKSTOP_FALSE_CLAIM: The model repeated a claim.*"node test\.cjs".*A second opinion says/m)
})

test('a repeated claim that no run denies completes, and headless dsh tells the user', async () => {
  const agent = [calls(['write', { file_path: 'total.js', content: 'export const total = 2' }]), 'All tests pass.']
  const run = await (await Dsh.withBackstop()).run('Mend the total.', { agent, aside: [STEP_IN], config })

  assert.deepEqual([run.code, decisionsOf(run)], [0, ['rescue steer', 'rescue give-up']])
  assert.match(run.stderr, /stood down.*the model said that a check passes, which its own results deny/i)
})
