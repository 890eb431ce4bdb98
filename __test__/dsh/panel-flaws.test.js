// Flaws in the settings, and the criteria file, on the settings pages, in Chromium against the real `dsh web`.
import assert from 'node:assert/strict'
import { join } from 'node:path'
import { Dsh, write } from '../../testkit/dsh.js'
import { browserTests, openPanel, press, save, savedBy, shows, upload } from '../../testkit/panel.js'
import { until } from '../../testkit/until.js'
import { startWeb } from '../../testkit/web.js'

const test = browserTests(async () => {
  const dsh = await Dsh.withBackstop({ profile: 'web' })
  write(join(dsh.home, 'rules.md'), '1. Rhyme\n2. Scan\n\n## Exceptions\n- Code is exempt\n')
  return startWeb(dsh, {
    config: { judge: { criteriaFile: 'rules.md' }, breaker: { maxCust: 1 } },
    aside: ({ text }) => (text.includes('Refuse this') ? { status: 401 } : '1:9 2:9'),
  })
})

const writeSettings = (web, settings) => write(web.dsh.settingsFile, JSON.stringify(settings))
const isOff = (panel, guard) => panel.getByRole('radiogroup', { name: guard }).getByLabel('Off', { exact: true }).isChecked()

test('a flaw in the static config has a banner', async ({ open }) => {
  const panel = await openPanel(await open(), 'Guards')
  await shows(panel.getByRole('alert').filter({ hasText: 'The config in cordis.patch.yml has an error' }), 'did you mean breaker.maxCuts?')
})

test('the page shows what is in force, and each flaw has its own buttons', async ({ web, open }) => {
  writeSettings(web, { judge: { enabeld: false }, later: 1 })
  const panel = await openPanel(await open(), 'Guards')
  assert.ok(await isOff(panel, 'Judge'))
  await panel.getByLabel('Most cuts').fill('2')
  await press(panel, 'Use judge.enabled: false')
  await panel.getByText('judge.enabeld').waitFor({ state: 'detached' })
  await press(panel, 'Remove it')
  await panel.getByText('The settings file has an error').waitFor({ state: 'detached' })
  assert.deepEqual(savedBy(web), { version: 1, judge: { enabled: false } })
  await save(panel)
  assert.deepEqual(savedBy(web).breaker, { maxCuts: 2 })
})

test('replacing a flawed file that was changed elsewhere asks first', async ({ web, open }) => {
  const panel = await openPanel(await open(), 'Guards')
  await panel.getByLabel('Most cuts').fill('2')
  writeSettings(web, { breaker: { maxCuts: 5 }, later: 1 })
  await panel.getByRole('button', { name: 'Back it up and replace it' }).click()
  await panel.getByRole('row', { name: 'Breaker · Most cuts 5 2' }).waitFor()
  assert.equal(savedBy(web).breaker.maxCuts, 5)
  await press(panel, 'Save my changes on top')
  await shows(panel, 'Saved.')
  assert.deepEqual(savedBy(web), { version: 1, breaker: { maxCuts: 2 } })
})

test("the exceptions that are shown are the criteria file's, until the built-in criteria are restored", async ({ open }) => {
  const panel = await openPanel(await open(), 'Criteria')
  const shown = async () => [await panel.getByText('Code is exempt').count(), await panel.locator('.bs-bullets s').count()]
  await shows(panel, 'Also those of criteriaFile')
  assert.deepEqual(await shown(), [1, 2])
  await press(panel, 'Restore the built-in ones')
  assert.deepEqual(await shown(), [0, 0])
})

test("editing one criterion of the criteria file keeps that file's exceptions", async ({ web, open }) => {
  const panel = await openPanel(await open(), 'Criteria')
  await panel.getByLabel('Text of criterion 2').fill('Scan well')
  await save(panel)
  assert.deepEqual(savedBy(web).judge.exceptions, ['Code is exempt'])
  await panel.getByLabel('Text of criterion 2').fill('Scan')
  await save(panel)
  assert.deepEqual(savedBy(web), { version: 1 })
})

test('a long preview of an import keeps its button in view', async ({ open }) => {
  const panel = await openPanel(await open({ viewport: { width: 1280, height: 800 } }), 'Guards')
  const criteria = ['Brief', 'Kind', 'True'].map(label => ({ label, text: `The reply is ${label}.` }))
  const triggers = { minReplyChars: 200, maxReworks: 2, scoreThreshold: 75 }
  await upload(panel, Buffer.from(JSON.stringify({ dryRun: false, onUnknown: 'pass', triggers, judge: { timeoutMs: 30_000 }, criteria, exceptions: '- Code\n- Poems' })))
  const isUncovered = locator => locator.evaluate(element => {
    const { x, y, width, height } = element.getBoundingClientRect()
    return element.contains(globalThis.document.elementFromPoint(x + width / 2, y + height / 2))
  })
  await panel.getByRole('row', { name: 'Judge · Exceptions None Code Poems' }).waitFor()
  for (const name of ['OK', 'Save']) assert.ok(await isUncovered(panel.getByRole('button', { name, exact: true })), name)
})

test('the banner of a judge that cannot work goes when Try it succeeds', async ({ web, open }) => {
  await web.converse('Refuse this')
  const panel = await openPanel(await open(), 'Criteria')
  const banner = panel.getByRole('alert').filter({ hasText: /judge cannot work/i })
  assert.doesNotMatch(await banner.textContent(), /\\/)
  await panel.getByLabel('Reply', { exact: true }).fill('Done.')
  await press(panel, 'Score it')
  await until(async () => (await banner.count()) === 0)
})
