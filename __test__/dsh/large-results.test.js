// dsh stores a large result in a file with a random name, and ends the result with that name.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { decisionsOf, Dsh, shell } from '../../testkit/dsh.js'
import { calls } from '../../testkit/script.js'

const FILES = { 'noisy.cjs': "for (let n = 0; n < 20000; n++) console.log(`checked item ${n}`)\nprocess.exitCode = Number(process.argv[2])\n" }

for (const [code, times] of [[0, 4], [3, 2]]) {
  test(`a large result with exit code ${code} trips the gate at call ${times}`, async () => {
    const dsh = await Dsh.withBackstop({ files: FILES })
    const run = await dsh.run('Check the items.', { agent: [...Array(times).fill(calls(shell(`node noisy.cjs ${code}`))), 'I will stop here.'] })

    const texts = run.session.results.map(({ text }) => text)
    assert.ok(texts.every(text => text.includes('result stored at: ')))
    assert.equal(new Set(texts).size, times)
    assert.deepEqual(decisionsOf(run), ['gate trip'])
  })
}
