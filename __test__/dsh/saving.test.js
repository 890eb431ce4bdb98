// Saving the settings and pausing from two dsh processes that share a home.
import assert from 'node:assert/strict'
import { readdirSync, readFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { test } from 'node:test'
import { Dsh, write } from '../../testkit/dsh.js'
import { until } from '../../testkit/until.js'
import { connect } from '../../testkit/web.js'

const SAVES = 25

/** Without `startWeb`, which writes dsh's own settings: on Windows, a second dsh fails at that. */
async function boot(t, dsh) {
  const web = await dsh.web()
  t.after(web.close)
  return { ...web, ...(await connect(web.url)) }
}

/** Adds one to a setting `SAVES` times, as a user would who tries again when told to. */
async function count(web) {
  for (let saved = 0; saved < SAVES; ) {
    const { revision, values, fileIssues } = (await web.panel('settings')).value.data
    assert.deepEqual(fileIssues, [])
    const { error } = await web.panel('save', { revision, changes: { 'gate.failureThreshold': values['gate.failureThreshold'] + 1 } })
    if (!error) saved++
    else if (error.kind !== 'conflict') assert.match(error.message, /Another dsh is saving/)
  }
}

test('two dsh processes that save at once lose no change, and leave no stray file', async t => {
  const dsh = await Dsh.withBackstop({ profile: 'web' })
  const file = threshold => `// 我的设置\r\n{ "version": 1, "gate": { "failureThreshold": ${threshold} } }\r\n`
  write(dsh.settingsFile, file(10))
  const both = [await boot(t, dsh), await boot(t, dsh)]

  await Promise.all(both.map(count))

  assert.equal(readFileSync(dsh.settingsFile, 'utf8'), file(10 + 2 * SAVES))
  assert.deepEqual(both.map(({ output }) => output.stderr), ['', ''])
  assert.deepEqual(readdirSync(dirname(dsh.settingsFile)).sort(), ['settings.json', 'settings.json.last-good'])
})

test('a pause in one dsh process reaches the other, which can end it', async t => {
  const dsh = await Dsh.withBackstop({ profile: 'web' })
  const [one, other] = [await boot(t, dsh), await boot(t, dsh)]
  const state = async (web, command) => (await web.panel('control', { session: 'shared', command })).value.data.state

  assert.equal(await state(one, 'off'), 'paused')
  await until(async () => (await state(other)) === 'paused')
  assert.equal(await state(other, 'on'), 'watching')
  await until(async () => (await state(one)) === 'watching')
})
