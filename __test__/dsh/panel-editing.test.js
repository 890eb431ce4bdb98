// That nothing a user has set or typed is lost on the settings pages, in Chromium against the real `dsh web`.
import assert from 'node:assert/strict'
import { Dsh, write } from '../../testkit/dsh.js'
import { browserTests, closePanel, criterionNames, openPanel, press, save, savedBy, setMode, shows, upload } from '../../testkit/panel.js'
import { until } from '../../testkit/until.js'
import { startWeb } from '../../testkit/web.js'

const test = browserTests(async () =>
  startWeb(await Dsh.withBackstop({ profile: 'web' }), { aside: ['1:9 2:9 3:9 4:9 5:9'] }),
)

const writeSettings = (web, settings) => write(web.dsh.settingsFile, JSON.stringify(settings))
const row = (panel, name) => panel.getByRole('row', { name }).waitFor()
const hasFocus = panel => until(() => panel.evaluate(page => page.matches(':focus-within')))
const criterion = label => ({ id: label, label, enabled: true, text: `${label}!` })

test('the banner says what is in force, and a save keeps the keys that it names', async ({ web, open }) => {
  const typed = { later: 1, gate: { strict: 'yes' }, judge: { enabeld: false } }
  writeSettings(web, typed)
  const panel = await openPanel(await open(), 'Guards')
  await shows(panel.getByRole('alert'), /applying every valid key, and holding judge\.enabled off/)
  await shows(panel.getByRole('alert'), 'did you mean judge.enabled?')
  assert.ok(await panel.getByLabel('Strict').isChecked())
  await panel.getByLabel('Allowed tools').fill('read, grep，mcp_*')
  await save(panel)
  assert.deepEqual(savedBy(web), { version: 1, ...typed, gate: { strict: 'yes', allowlist: ['read', 'grep', 'mcp_*'] } })

  writeSettings(web, {})
  await panel.getByRole('alert').waitFor({ state: 'detached' })
  write(web.dsh.settingsFile, '{ "gate": ')
  await shows(panel.getByRole('alert'), 'keeping the last good settings')
})

test('saving on top keeps the mode that was picked, and merges lists by item', async ({ web, open }) => {
  const [a, b, c, d] = ['A', 'B', 'C', 'D'].map(criterion)
  writeSettings(web, { judge: { criteria: [a, b, c], exceptions: ['Code'] } })
  const panel = await openPanel(await open(), 'Guards')
  await setMode(panel, 'Judge', 'On')
  await shows(panel, '1 unsaved change')
  await panel.getByRole('tab', { name: 'Criteria' }).click()
  await panel.getByLabel('Text of criterion 1').fill('Mine')
  await press(panel, 'Delete criterion 2')
  await panel.getByLabel('Exceptions', { exact: true }).fill('Code\nPoems')

  writeSettings(web, { judge: { enabled: false, criteria: [{ ...a, label: 'Theirs' }, b, c, d], exceptions: ['Logs'] } })
  await press(panel, 'Save')
  await row(panel, 'Judge · Mode Off On')
  await press(panel, 'Save my changes on top')
  await shows(panel, 'Saved.')
  assert.deepEqual(savedBy(web).judge, { criteria: [{ ...a, label: 'Theirs', text: 'Mine' }, c, d], exceptions: ['Logs', 'Poems'], dryRun: false })
})

test('two tabs that each add a criterion to the built-in ones keep both', async ({ web, open }) => {
  const tabs = [await openPanel(await open(), 'Criteria'), await openPanel(await open(), 'Criteria')]
  for (const [index, panel] of tabs.entries()) {
    await press(panel, 'Add a criterion')
    await panel.getByLabel('Text of criterion 6').fill(`Tab ${index}`)
  }
  await save(tabs[0])
  await press(tabs[1], 'Save')
  await press(tabs[1], 'Save my changes on top')
  await shows(tabs[1], 'Saved.')
  assert.deepEqual(savedBy(web).judge.criteria.slice(5).map(({ text }) => text), ['Tab 0', 'Tab 1'])
})

test('the user is asked before unsaved work is replaced, or the tab leaves it', async ({ open }) => {
  const page = await open()
  const panel = await openPanel(page, 'Guards')
  const asked = []
  page.on('dialog', dialog => dialog.dismiss().then(() => asked.push(dialog.message() || dialog.type())))
  await panel.getByLabel('Most cuts').click()
  await panel.getByLabel('Most cuts').fill('1')
  await press(panel, 'Reset all')
  await upload(panel, Buffer.from('{ "debug": true }'))
  await until(() => asked.length === 2)
  await page.evaluate(() => void setTimeout(() => globalThis.location.assign('about:blank')))
  await until(() => asked.length === 3)
  assert.deepEqual(asked, [...Array(2).fill('This replaces your unsaved changes to:\nBreaker · Most cuts'), 'beforeunload'])
  assert.equal(await panel.getByLabel('Most cuts').inputValue(), '1')
  await closePanel(panel)
  await page.getByLabel('Needs attention').waitFor()
})

test('a double click deletes one criterion, and the last leaves an empty row', async ({ open }) => {
  const panel = await openPanel(await open(), 'Criteria')
  await panel.getByRole('button', { name: 'Delete criterion 1' }).dblclick()
  assert.equal((await criterionNames(panel)).length, 4)
  for (let left = 4; left > 0; left--) await press(panel, 'Delete criterion 1')
  assert.deepEqual(await criterionNames(panel), [''])
  await shows(panel, 'The judge needs one criterion')
})

test('reset all lists what it changes, and Enter saves', async ({ web, open }) => {
  writeSettings(web, { gate: false, judge: { maxReworks: 1, criteria: [criterion('A')] } })
  const panel = await openPanel(await open(), 'Guards')
  await press(panel, 'Reset all')
  await row(panel, 'Gate · Mode Off On')
  await row(panel, 'Judge · Most rewrites 1 3')
  await panel.getByLabel('Most cuts').fill('1')
  await panel.getByLabel('Most cuts').press('Enter')
  await shows(panel, 'Saved.')
  assert.deepEqual(savedBy(web), { version: 1, breaker: { maxCuts: 1 } })
})

test('the focus stays on the page when its button goes', async ({ web, open }) => {
  write(web.dsh.settingsFile, '{ broken')
  const panel = await openPanel(await open(), 'Guards')
  const useUp = async name => {
    const button = panel.getByRole('button', { name, disabled: false })
    await button.press('Enter')
    await button.waitFor({ state: 'detached' })
    await hasFocus(panel)
  }
  await panel.getByLabel('Most cuts').fill('1')
  for (const name of [/^Back it up/, /^OK$/, /^Reset all$/, /^Discard$/]) await useUp(name)
  await panel.getByLabel('Most cuts').fill('2')
  await useUp(/^Save$/)
  await panel.getByText('Saved.').waitFor({ state: 'detached' })
  await hasFocus(panel)
})

test('an import names what it leaves out, lists what it changes, and marks a model that this dsh lacks', async ({ open }) => {
  const panel = await openPanel(await open(), 'Guards')
  const file = { dryRun: true, auditFile: 'x', breaker: { maxCuts: 1 }, judge: { model: { provider: 'other', model: 'big' } } }
  await upload(panel, Buffer.from(JSON.stringify(file)))
  for (const text of ['Imported from settings.json', 'dryRun: unknown key', 'auditFile: a file path']) await shows(panel, text)
  await row(panel, 'Breaker · Most cuts 3 1')
  await row(panel, 'Judge · Model Same as the conversation other / big (not available in this dsh)')
  await until(async () => /not available/.test(await panel.getByLabel('Model', { exact: true }).locator(':checked').textContent()))
})

test('try it keeps its result, survives a double click, and names a wrong row by its label', async ({ web, open }) => {
  const panel = await openPanel(await open(), 'Criteria')
  await panel.getByLabel('Reply', { exact: true }).fill('Clicked twice.')
  await panel.getByRole('button', { name: 'Score it' }).dblclick()
  await shows(panel.locator('.bs-scores'), '9/10')
  assert.equal(web.requests.aside.filter(({ text }) => text.includes('Clicked twice.')).length, 1)
  for (const name of ['Guards', 'Criteria']) await panel.getByRole('tab', { name }).click()
  await shows(panel.locator('.bs-scores'), '9/10')

  await panel.getByLabel('Text of criterion 2').fill('')
  await press(panel, 'Score it')
  await shows(panel.locator('.bs-trial-result'), 'Plain words: must be some text')
})

test('the Chinese pages have no English but names, even about a file with a syntax error', async ({ web, open }) => {
  write(web.dsh.settingsFile, '{ "debug"：true }')
  const panel = await openPanel(await open({ locale: 'zh-CN' }), '防护')
  await shows(panel.getByRole('alert'), '标点和引号必须是半角的')
  for (const name of ['防护', '评审标准']) {
    await panel.getByRole('tab', { name }).click()
    const prose = await panel.evaluate(page => {
      const copy = page.cloneNode(true)
      for (const name of copy.querySelectorAll('code, textarea, optgroup')) name.remove()
      return copy.textContent
    })
    assert.equal(prose.replace(/Backstop|English|JSON|cordis\.patch\.yml|dsh|tokens?/g, '').match(/[a-z]{3,}/gi), null, name)
  }
})
