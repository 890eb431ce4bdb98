import assert from 'node:assert/strict'
import { test } from 'node:test'
import { ANSWERS, RUN_TEST, SHOP } from '../../testkit/scenarios.js'
import { decisionsOf, Dsh, tarball } from '../../testkit/dsh.js'
import { calls } from '../../testkit/script.js'

test('a log that every guard has touched loads and resumes, also after the plugin is removed', async () => {
  // Not a copied profile: on Windows pnpm notes its full path, and removes nothing from one that has moved.
  const dsh = await new Dsh({ files: SHOP }).plugin(['add', tarball()])
  const first = await dsh.run('Make test.cjs pass.', {
    config: { judge: { dryRun: false } },
    agent: [
      { loop: 'Let me check that once more. ', hang: true },
      { reasoning: 'I should weigh every way in which this test could possibly', finish: 'length' },
      calls(RUN_TEST),
      calls(RUN_TEST),
      calls(RUN_TEST),
      calls(RUN_TEST),
      ANSWERS,
      'The tax rate is wrong.',
    ],
    aside: ['1:2 2:10 3:10 4:10 5:10\nFIX: Lead with the cause.', '1:10 2:10 3:10 4:10 5:10'],
  })
  assert.deepEqual(new Set(decisionsOf(first)), new Set(['breaker cut', 'rescue steer', 'gate trip', 'gate deny', 'gate unlock', 'judge rework']))
  const { header, notices } = first.session

  const resume = async (reply, config) => {
    const run = await dsh.resume(header.id, 'And now?', { agent: [reply], config })
    assert.deepEqual([run.code, run.stderr, run.session.replies.at(-1), run.session.ends.at(-1)], [0, '', reply, { kind: 'completed' }])
    for (const { text } of notices) assert.ok(run.requests.agent[0].text.includes(text))
    return run.requests.aside.length
  }
  assert.equal(await resume('Still here.', { judge: { enabled: true } }), 1)
  await dsh.plugin(['remove', 'dsh-backstop'])
  assert.equal(await resume('Here without it.'), 0)
})
