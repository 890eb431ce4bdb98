// Text and arguments that are malformed, huge or deep. Each run is set beside the same one without Backstop.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { decisionsOf, Dsh } from '../../testkit/dsh.js'
import { IS_0_1 } from '../../testkit/host.js'
import { calls, LET_PASS } from '../../testkit/script.js'

/** dsh 0.2 itself fails on much more, with or without Backstop. */
const DEPTH = IS_0_1 ? 10_000 : 1_000
/** dsh would move a large result to a file, and Backstop would never see it whole. */
const PATCH = [{ id: 'spill-policy', disabled: true }, { insert: [{ id: 'echo', name: new URL('../../testkit/echo.js', import.meta.url).href }] }]

const CALLS = {
  'lone surrogates in arguments and results': { text: 'a\ud83d b\udc00', fails: true },
  'a 10 MB result': { text: 'error: 构建失败 at line 7\n', times: 360_000, fails: true },
  'a 10 MB result on one line': { text: 'x', times: 10_000_000 },
  'arrays nested very deep': `{"text":"no","fails":true,"deep":${'['.repeat(DEPTH)}${']'.repeat(DEPTH)}}`,
  'objects nested very deep': `{"text":"no","fails":true,"deep":${'{"a":'.repeat(DEPTH)}1${'}'.repeat(DEPTH)}}`,
}

async function besideBareDsh(options, config) {
  const play = (dsh, more) => dsh.run('Try it.', { patch: PATCH, ...options, ...more })
  return [await play(await Dsh.withBackstop(), { config }), await play(new Dsh())]
}

for (const [what, args] of Object.entries(CALLS)) {
  test(`with ${what}, the calls end as in bare dsh and the gate still trips and denies`, async () => {
    // Deep brackets look like a loop, and a call that succeeds trips the gate later.
    const agent = [...Array(args.fails === undefined && args.times ? 5 : 3).fill({ ...calls(['echo', args]), delta: 4096 }), 'Done.']
    const [guarded, bare] = await besideBareDsh({ agent, aside: [LET_PASS] })

    for (const run of [guarded, bare]) assert.deepEqual([run.code, run.stdout.trim(), run.warnings], [0, 'Done.', []])
    assert.ok(bare.session.results.slice(0, 2).every(({ text }, index) => text === guarded.session.results[index].text))
    assert.deepEqual(decisionsOf(guarded).filter(decision => decision !== 'breaker pass'), ['gate trip', 'gate deny'])
    for (const { text } of guarded.session.notices) assert.ok(text.isWellFormed() && text.length < 2000)
  })
}

test('lone surrogates and emoji split between deltas reach the log as in bare dsh, and the judge gets well-formed text', async () => {
  const text = `\udc00 ${'好😀'.repeat(3)} done \ud83d`
  const [guarded, bare] = await besideBareDsh({ agent: [{ reasoning: text, text, delta: 1 }] }, { judge: { enabled: true } })

  assert.deepEqual([guarded.code, guarded.stderr, guarded.session.replies], [0, '', bare.session.replies])
  const [{ last }] = guarded.requests.aside
  assert.ok(last.includes(text.toWellFormed()))
})

test('a loop of lone surrogates is cut like any other', async () => {
  const dsh = await Dsh.withBackstop()
  const run = await dsh.run('Try it.', { agent: [{ loop: 'Wait \ud83d, again \udc00. ' }, 'Done.'] })

  assert.deepEqual([run.code, run.warnings, decisionsOf(run)], [0, [], ['breaker cut']])
})
