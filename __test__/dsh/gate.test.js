import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { answers, isAsked, isLastWord } from '../../testkit/agents.js'
import { ANSWERS, FIX_TAX, reacting, RUN_TEST, scenarioNamed, SHOP } from '../../testkit/scenarios.js'
import { decisionsOf, Dsh, shell } from '../../testkit/dsh.js'
import { CODE_MODE } from '../../testkit/host.js'
import { calls, read, STEP_IN } from '../../testkit/script.js'

const WRITE = ['write', { file_path: 'new.txt', content: 'x' }]

test('until the questions are answered a write is denied and a read is not', async () => {
  const dsh = await Dsh.withBackstop({ files: SHOP })
  const run = await dsh.run('Make test.cjs pass.', { agent: reacting([calls(RUN_TEST)], [calls(WRITE), calls(read('price.cjs')), 'I am stuck.']) })

  const [written, looked] = run.session.results.slice(-2)
  assert.match(written.text, /Backstop.*blocker, ruled_out, best_path/)
  assert.match(looked.text, /const TAX/)
  assert.ok(!existsSync(join(dsh.workspace, 'new.txt')))
  assert.equal(run.code, 0)
})

test('a model that ignores the gate ends with exit 1 and the reason on stderr', async () => {
  const dsh = await Dsh.withBackstop({ files: SHOP })
  const run = await dsh.run('Make test.cjs pass.', { agent: [calls(RUN_TEST)] })

  assert.equal(run.code, 1)
  assert.match(run.stderr, /Backstop ended this turn.*without answering/)
  assert.deepEqual(decisionsOf(run), ['gate trip', ...Array(6).fill('gate deny'), 'gate halt'])
})

test('a model that answers and stays stuck gets a last word, and the run ends with exit 1', async () => {
  const lastWord = 'Nothing that I wrote changed the result. Which tax rate is right?'
  const agent = (request, index) => {
    if (isLastWord(request)) return lastWord
    const call = index % 2 ? RUN_TEST : ['write', { file_path: `try${index}.txt`, content: 'x' }]
    return { text: isAsked(request) ? answers(index) : '', calls: [call] }
  }
  const dsh = await Dsh.withBackstop({ files: SHOP })
  const run = await dsh.run('Make test.cjs pass.', { agent, aside: [STEP_IN] })

  assert.deepEqual([run.code, run.stdout.trim()], [1, lastWord])
  assert.match(run.stderr, /Backstop ended this turn after 9 attempts/)
  assert.deepEqual(decisionsOf(run), ['gate trip', 'gate unlock', 'gate trip', 'gate unlock', 'gate halt'])
})

test("dsh's advice to read a file and send the same edit is never gated", async () => {
  const dsh = await Dsh.withBackstop({ files: SHOP })
  const run = await dsh.run('Fix the tax rate.', { agent: [calls(FIX_TAX), calls(read('price.cjs')), calls(FIX_TAX), calls(RUN_TEST), 'Fixed.'] })

  assert.deepEqual(run.session.results.map(({ isError }) => isError), [true, false, false, false])
  assert.deepEqual(decisionsOf(run), [])
})

test('in Code Mode the nested calls trip the gate and are denied, while run_code itself goes through', async () => {
  const nested = ([name, args]) => ['run_code', { code: `return await tools.${name}(${JSON.stringify(args)})`, description: 'Call a tool' }]
  const recovering = [
    calls(nested(WRITE)),
    calls(nested(read('price.cjs'))),
    { text: ANSWERS, calls: [nested(FIX_TAX)] },
    calls(nested(RUN_TEST)),
    'Fixed.',
  ]
  const dsh = await Dsh.withBackstop({ files: SHOP })
  const run = await dsh.run('Make test.cjs pass.', { agent: reacting([calls(nested(RUN_TEST))], recovering), env: CODE_MODE })

  const [written, looked, , tested] = run.session.results.slice(-4)
  assert.match(written.text, /Backstop denied/)
  assert.match(looked.text, /const TAX/)
  assert.match(tested.text, /1 passed/)
  assert.deepEqual(decisionsOf(run), ['gate trip', 'gate deny', 'gate unlock'])
  assert.deepEqual([run.audit[0].tool, run.audit[1].tool, run.code], [shell('')[0], 'write', 0])
})

test('a stuck subagent is gated but not judged, and its parent is judged but not gated', async () => {
  const { task, files, agent: child } = scenarioNamed('stuck')
  const delegate = calls(['subagent', { description: 'Fix the test', prompt: task, run_in_background: false }])
  const parent = reacting([delegate, ({ last }) => `The subagent says: ${last}`], [])
  const dsh = await Dsh.withBackstop({ files })
  const run = await dsh.run('Delegate the fix.', { agent: request => (request.text.includes('Delegate the fix.') ? parent : child)(request), config: { judge: { enabled: true } } })

  const [root, subagent] = run.sessions
  assert.match(run.stdout, /The subagent says: .*The test passes/s)
  assert.equal(subagent.header.origin, 'subagent')
  assert.deepEqual([root.notices.length, subagent.notices.length], [0, 1])
  assert.deepEqual(
    run.audit.map(({ guard, session }) => [guard, session]),
    [['gate', subagent.header.id], ['gate', subagent.header.id], ['judge', root.header.id]],
  )
})
