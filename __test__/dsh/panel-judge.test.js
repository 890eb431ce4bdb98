// A judge that cannot work, and its built-in exceptions, in Chromium against the real `dsh web`.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { Dsh } from '../../testkit/dsh.js'
import { browserTests, openPanel, save, savedBy, shows } from '../../testkit/panel.js'
import { startWeb } from '../../testkit/web.js'

const REFUSAL = { status: 402, message: 'Insufficient Balance <b>for</b> key sk-abc123' }

const test = browserTests(async () =>
  startWeb(await Dsh.withBackstop({ profile: 'web' }), {
    agent: ['Paris.'],
    aside: ({ last }) => (last.includes('Refuse this') ? REFUSAL : '1:9 2:9 3:9 4:9 5:9'),
    config: { judge: { dryRun: false } },
  }),
)

test('a judge with no balance is not shown as on, and the page says why until it works again', async ({ web, open }) => {
  const panel = await openPanel(await open())
  const tile = panel.getByRole('region', { name: 'Judge', exact: true })
  await web.converse('Refuse this.')
  await web.converse('Refuse this too.')

  await shows(tile, 'Not working')
  const notice = panel.getByText(/no balance.*Insufficient Balance <b>for<\/b> key \*\*\*.*Top it up/)
  assert.equal(await notice.count(), 1)
  assert.doesNotMatch(readFileSync(web.dsh.auditFile, 'utf8'), /Insufficient|abc123/)
  const { value } = await web.panel('settings', {}, 'zh')
  assert.match(value.data.faults[0], /余额.*Insufficient Balance/)

  await web.converse('What is the capital of France?')
  await shows(tile, /^On$/)
  assert.equal(await notice.count(), 0)
})

test('the built-in exceptions are shown, and can be removed', async ({ web, open }) => {
  const panel = await openPanel(await open())
  await panel.getByRole('tab', { name: 'Criteria' }).click()
  await shows(panel, 'Detail that the user asked for is exempt.')
  await panel.getByRole('switch', { name: 'Built-in exceptions' }).uncheck()
  await save(panel)
  assert.deepEqual(savedBy(web).judge, { builtInExceptions: false })
})
