import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { scenarioNamed } from '../../testkit/scenarios.js'
import { Dsh } from '../../testkit/dsh.js'
import { IS_0_1 } from '../../testkit/host.js'

const { task, agent, config } = scenarioNamed('buried')
const DRY_RUN = { judge: { enabled: true } }

test('with no key of the judge set, headless makes no judge call', async () => {
  const run = await (await Dsh.withBackstop()).run(task, { agent })
  assert.deepEqual([run.code, run.stderr, run.requests.aside, run.audit], [0, '', [], []])
})

test('a refused key is told on stderr, without the key', async () => {
  const aside = [{ status: 401, message: 'Authentication Fails, Your api key: sk-abc123 is invalid' }]
  const run = await (await Dsh.withBackstop()).run(task, { agent, aside, config })
  assert.equal(run.code, 0)
  assert.match(run.stderr, /^dsh-backstop: the judge cannot work.*key.*Your api key: \*\*\* is invalid.*judge\.model.*\n$/)
})

test('the last line of a run says that the reply was sent back, and why', async () => {
  const run = await (await Dsh.withBackstop()).run(task, scenarioNamed('buried'))
  assert.match(run.stderr, /^dsh-backstop: in session \S+, Backstop sent the reply back, as the reply fell short of the criteria\.\n$/)
})

test('a dry run changes nothing, and its verdict is recorded before headless exits', async () => {
  const dsh = await Dsh.withBackstop()
  const run = await dsh.run(task, { agent, aside: [{ text: '1:2 2:8 3:5 4:10 5:10\nFIX: Start with the port.', delay: 500 }], config: DRY_RUN })

  assert.match(run.stdout, /^There are many things/)
  assert.deepEqual([run.code, run.requests.agent.length, run.session.notices], [0, 1, []])
  assert.equal(run.audit.length, 1)
  assert.partialDeepStrictEqual(run.audit[0], { guard: 'judge', action: 'rework', dryRun: true, total: 59, session: run.session.header.id })
  assert.doesNotMatch(readFileSync(dsh.auditFile, 'utf8'), /port|PostgreSQL/)
})

test("the judge asks the conversation's model with a low effort, a small budget and no tools", async () => {
  const dsh = await Dsh.withBackstop()
  const { requests } = await dsh.run(task, { agent, config: DRY_RUN })

  const [{ body: asked }, { body: judged, last }] = [...requests.agent, ...requests.aside]
  assert.deepEqual([judged.model, IS_0_1 ? judged.reasoning_effort : judged.output_config.effort, judged.tools], [asked.model, 'low', undefined])
  assert.ok(judged.max_tokens < asked.max_tokens / 4)
  assert.ok(last.includes(task))
  assert.doesNotMatch(last, /runtime context/)
})

for (const [fault, reply] of Object.entries({ 'a provider error': { status: 500 }, 'a judge that never answers': { hang: true } })) {
  test(`${fault} lets the reply through`, async () => {
    const dsh = await Dsh.withBackstop()
    const run = await dsh.run(task, { agent, aside: [reply], config: { judge: { ...config.judge, timeoutMs: 1000 } } })

    assert.match(run.stdout, /^There are many things/)
    assert.deepEqual([run.code, run.audit.map(({ action }) => action)], [0, ['pass']])
  })
}
