import assert from 'node:assert/strict'
import { test } from 'node:test'
import { reacting } from '../../testkit/scenarios.js'
import { decisionsOf, Dsh } from '../../testkit/dsh.js'
import { LET_PASS } from '../../testkit/script.js'

/** Never finishes, so only a client that hangs up gets past it. */
const RUNAWAY = { loop: 'Let me check that once more. ', times: 2000, hang: true }

const RETRY_MODES = {
  normal: [],
  always: [{ id: 'llm-deepseek', config: { retryPolicy: { mode: 'always', backoff: { initialDelayMs: 1, maxDelayMs: 1 } } } }],
}

for (const [mode, patch] of Object.entries(RETRY_MODES)) {
  test(`with dsh's ${mode} retries, a looping reply is cut and the retry carries the nudge`, async () => {
    const dsh = await Dsh.withBackstop()
    const run = await dsh.run('Say hello.', { patch, agent: reacting([{ ...RUNAWAY, channel: 'text' }], ['Hello.']) })

    assert.deepEqual([run.code, run.stdout], [0, 'Hello.\n'])
    assert.deepEqual(run.requests.agent.map(({ closedEarly }) => closedEarly), [true, false])
    assert.deepEqual(run.session.replies, ['Hello.'])
    assert.deepEqual(run.session.dataOf('llm/retry'), [])
  })

  test(`with dsh's ${mode} retries, a model that loops past maxCuts ends with exit 1 and the reason on stderr`, async () => {
    const dsh = await Dsh.withBackstop()
    const run = await dsh.run('Say hello.', { patch, config: { breaker: { maxCuts: 2 } }, agent: [RUNAWAY] })

    assert.equal(run.code, 1)
    assert.match(run.stderr, /BACKSTOP_LOOP: Backstop ended this turn.*repeating itself/)
    assert.deepEqual(decisionsOf(run), ['breaker cut', 'breaker cut', 'breaker halt'])
    assert.deepEqual(run.requests.agent.map(({ closedEarly }) => closedEarly), [true, true, true])
  })
}

test("a provider's own error is still retried by dsh, even one that only its always mode retries", async () => {
  const dsh = await Dsh.withBackstop()
  const run = await dsh.run('Say hello.', { patch: RETRY_MODES.always, agent: [{ status: 400 }, 'Hello.'] })

  assert.deepEqual([run.code, run.stdout, decisionsOf(run)], [0, 'Hello.\n', []])
  assert.equal(run.session.dataOf('llm/retry').length, 1)
})

test('a grid of zeros that the opinion is in favour of is cut once, and then arrives whole', async () => {
  const grid = `${'0,'.repeat(249)}0\n`.repeat(120).trimEnd()
  const dsh = await Dsh.withBackstop()
  const run = await dsh.run('Print a grid of zeros, 250 wide and 120 high.', { agent: [{ text: grid, delta: 512 }], aside: [LET_PASS] })

  assert.deepEqual([run.code, run.session.replies], [0, [grid]])
  assert.equal(run.requests.agent.length, 2)
})
