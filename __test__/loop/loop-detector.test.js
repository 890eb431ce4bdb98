// `LoopDetector` of `dsh-backstop/core` gathers deltas, which must neither change a report nor delay it for long.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { LoopDetector } from '../../plugin/core.js'
import { RUNAWAYS } from '../../testkit/repetition.js'

test('deltas of any size give the report of the whole text, at most 64 units late', () => {
  const dense = ['做。', '我再仔细检查一下这个配置文件'].map(phrase => phrase.repeat(1000))
  let reports = 0
  for (const text of [...dense, ...RUNAWAYS.map(({ text }) => text.slice(0, 6000))]) {
    const whole = new LoopDetector('text').push(text)
    if (!whole) continue
    reports++
    const alarm = [...text].slice(0, whole.at).join('').length
    for (const size of [1, 5, 63]) {
      const detector = new LoopDetector('text')
      let found = null
      for (let fed = 0; !found && fed < alarm + 64; fed += size) found = detector.push(text.slice(fed, fed + size))
      assert.deepEqual(found, whole)
    }
  }
  assert.ok(reports >= 5)
})
