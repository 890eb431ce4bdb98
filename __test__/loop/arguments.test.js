import assert from 'node:assert/strict'
import { test } from 'node:test'
import { StuckDetector } from '../../plugin/core.js'

/** Whether the detector takes a call with the `second` arguments for a repeat of one with the `first`. */
function repeats(first, second) {
  const detector = new StuckDetector()
  const record = (args, step) => detector.record({ step, tool: 'save', args, output: 'Saved.', isError: false })
  return [first, second, first, second].map(record)[3]?.rule === 'repeat'
}

test('hundreds of arguments are one call in any order, and another if any one differs', () => {
  const entries = Array.from({ length: 300 }, (_, n) => [`键${n}`, [`"值"\n${n}`, n, { n }][n % 3]])
  const args = Object.fromEntries(entries)
  assert.ok(repeats({ description: 'a', ...args }, { ...Object.fromEntries(entries.toReversed()), description: 'b' }))
  for (const key of ['键0', '键64', '键299']) assert.ok(!repeats(args, { ...args, [key]: 'other' }), key)
})

test('one character in the middle of a megabyte makes a call different', () => {
  const around = middle => ({ content: `${'文😀a'.repeat(70_000)}${middle}${'文😀a'.repeat(70_000)}` })
  assert.ok(repeats(around('甲'), around('甲')))
  assert.ok(!repeats(around('甲'), around('乙')))
})

test('arguments that are no object, or hold half a surrogate pair, are still compared', () => {
  for (const args of [undefined, null, '{"broken', [1], { text: '\ud83d', list: ['\ud83d'] }]) {
    assert.ok(repeats(args, args))
    assert.ok(!repeats(args, { other: true }))
  }
})
