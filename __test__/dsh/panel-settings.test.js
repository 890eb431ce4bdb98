// The panel's Guards and Criteria, in Chromium against the real `dsh web`.
import assert from 'node:assert/strict'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { Dsh, write } from '../../testkit/dsh.js'
import { IS_0_1 } from '../../testkit/host.js'
import { browserTests, criterionNames, downloaded, openPanel, press, save, savedBy, setMode, shows, upload } from '../../testkit/panel.js'
import { until } from '../../testkit/until.js'
import { startWeb } from '../../testkit/web.js'

const SILENT = { reasoning: 'The answer is plain enough that I need not say it out loud, I think.' }
const JUDGE = { 'Never answer': { hang: true }, 'Refuse this': { status: 401 }, 'must rhyme': '1:3 2:9\nFIX: Make it rhyme.' }

const test = browserTests(async () =>
  startWeb(await Dsh.withBackstop({ profile: 'web' }), {
    agent: request => (request.text.includes('Stay silent') && !request.last.includes('Speak up') ? SILENT : 'Done.'),
    aside: ({ text }) => Object.entries(JUDGE).find(([cue]) => text.includes(cue))?.[1] ?? '1:9 2:9 3:9 4:9 5:9',
  }),
)

test('the next turn obeys a saved setting, in each mode of a guard', async ({ web, open }) => {
  const panel = await openPanel(await open(), 'Guards')
  const turn = async () => {
    const id = await web.converse('Stay silent')
    const recorded = web.dsh.audit().filter(({ session, guard }) => session === id && guard === 'rescue')
    return { steps: web.requests.agent.filter(({ sessionId }) => sessionId === id).length, dryRuns: recorded.map(({ dryRun }) => dryRun) }
  }
  await panel.getByLabel('Message after silence').fill('Speak up, please.')
  for (const [mode, expected] of [['Off', { steps: 1, dryRuns: [] }], ['Dry run', { steps: 1, dryRuns: [true] }], ['On', { steps: 2, dryRuns: [false] }]]) {
    await setMode(panel, 'Rescue', mode)
    await save(panel)
    assert.deepEqual(await turn(), expected, mode)
  }
  assert.match(web.requests.agent.at(-1).last, /Speak up, please\./)
  assert.deepEqual(savedBy(web), { version: 1, rescue: { steerText: 'Speak up, please.' } })
})

test('every setting but the file paths is there, with its meaning, default and range', async ({ web, open }) => {
  const panel = await openPanel(await open(), 'Guards')
  await shows(panel, 'Default: 60,000 · Range: 1,000–120,000')
  await shows(panel, 'The longest wait for a verdict')
  const keys = Object.keys((await web.panel('settings')).value.data.values)
  const inRows = keys.filter(key => !/\.(enabled|dryRun|criteria|exceptions|builtInExceptions)$/.test(key))
  assert.deepEqual((await panel.locator('.bs-setting code').allTextContents()).sort(), inRows.sort())
  assert.deepEqual((await panel.locator('.bs-setting label').allTextContents()).filter(label => keys.includes(label)), [], 'settings without a name')
})

test("the judge's model is chosen from dsh's own list", async ({ web, open }) => {
  const panel = await openPanel(await open(), 'Guards')
  await panel.getByLabel('Model', { exact: true }).selectOption({ label: 'DeepSeek-V4-Pro' })
  await save(panel)
  const id = await web.converse('Say something')
  await until(() => web.dsh.audit().some(({ session }) => session === id))
  assert.match(web.requests.agent.at(-1).body.model, /flash/)
  assert.equal(web.requests.aside.at(-1).body.model, 'deepseek-v4-pro')
})

for (const [locale, part, label, saveName, message] of [
  ['en-US', 'Guards', 'Most rewrites', 'Save', 'must be a whole number from 0 to 10, not 11'],
  ['zh-CN', '防护', '最多重写次数', '保存', '应为 0 到 10 之间的整数，而不是 11'],
]) {
  test(`a wrong value is explained beside its field and is not saved, in ${locale}`, async ({ web, open }) => {
    const panel = await openPanel(await open({ locale }), part)
    await panel.getByLabel(label).fill('11')
    await shows(panel.locator('.bs-setting', { hasText: label }), message)
    await press(panel, saveName)
    await panel.getByLabel(label).fill(' ５')
    assert.equal(existsSync(web.dsh.settingsFile), false)
    await press(panel, saveName)
    await until(() => existsSync(web.dsh.settingsFile))
    assert.deepEqual(savedBy(web).judge, { maxReworks: 5 })
  })
}

test("a save over another tab's is refused, and both versions are kept", async ({ web, open }) => {
  const [first, second] = [await openPanel(await open(), 'Guards'), await openPanel(await open(), 'Guards')]
  await second.getByLabel('Passing score').fill('70')
  await first.getByLabel('Passing score').fill('90')
  await first.getByLabel('Most cuts').fill('1')
  await save(first)
  await press(second, 'Save')
  await second.getByRole('row', { name: 'Judge · Passing score 90 70' }).waitFor()
  assert.equal(savedBy(web).judge.scoreThreshold, 90)
  assert.equal(JSON.parse(await downloaded(second, 'Export my version')).judge.scoreThreshold, 70)

  await second.page().reload()
  await press(await openPanel(second.page()), 'Save')
  await press(second, 'Save my changes on top')
  await shows(second, 'Saved.')
  assert.deepEqual(savedBy(web), { version: 1, breaker: { maxCuts: 1 }, judge: { scoreThreshold: 70 } })
  await until(async () => (await first.getByLabel('Passing score').inputValue()) === '70')
})

test('a save over a hand edit is refused, and a later one keeps its comment', async ({ web, open }) => {
  const panel = await openPanel(await open(), 'Guards')
  await panel.getByLabel('Most cuts').fill('1')
  write(web.dsh.settingsFile, '{\n  "gate": { "strict": true } // by hand\n}\n')
  await press(panel, 'Save')
  await press(panel, 'Discard my changes')
  assert.deepEqual([await panel.getByLabel('Strict').isChecked(), await panel.getByLabel('Most cuts').inputValue()], [true, '3'])
  await panel.getByLabel('Most cuts').fill('2')
  await save(panel)
  assert.match(readFileSync(web.dsh.settingsFile, 'utf8'), /\/\/ by hand[^]*"maxCuts": 2/)
})

test('a broken file gets a banner, and is replaced only on request and with a copy kept', async ({ web, open }) => {
  const broken = '{ "gate": { "strict" = true } }'
  write(web.dsh.settingsFile, broken)
  const page = await open()
  await page.getByLabel('Needs attention').waitFor()
  const panel = await openPanel(page, 'Guards')
  await shows(panel.getByRole('alert'), web.dsh.settingsFile)
  await panel.getByLabel('Most cuts').fill('7')
  await press(panel, 'Save')
  await shows(panel, 'so nothing was saved')
  assert.equal(readFileSync(web.dsh.settingsFile, 'utf8'), broken)

  await panel.getByRole('button', { name: 'Back it up and replace it' }).click()
  await shows(panel, 'A copy of the old file was kept')
  const folder = dirname(web.dsh.settingsFile)
  assert.deepEqual(readdirSync(folder).filter(name => name.endsWith('.bak')).map(name => readFileSync(join(folder, name), 'utf8')), [broken])
  assert.equal(savedBy(web).breaker.maxCuts, 7)
})

test('criteria are added, edited, moved, switched off, deleted and restored', async ({ web, open }) => {
  const panel = await openPanel(await open(), 'Criteria')
  await press(panel, 'Add a criterion')
  await panel.page().keyboard.type('Verse')
  await shows(panel, 'must be some text')
  await panel.getByLabel('Text of criterion 6').fill('It scans.')
  await press(panel, 'Raise criterion 6')
  await panel.page().keyboard.press('Enter')
  await press(panel, 'Delete criterion 1')
  await panel.getByLabel('Use criterion 1').uncheck()
  await panel.getByLabel('Exceptions', { exact: true }).fill('Haiku are exempt.\n\n')
  await save(panel)
  assert.deepEqual(await criterionNames(panel), ['Plain words', 'Nothing unasked', 'Verse', 'Checkable sources', 'Questions in order'])

  const id = await web.converse('Say something')
  const verdict = await until(() => web.dsh.audit().find(({ session }) => session === id))
  assert.deepEqual(verdict.scores.map(({ label }) => label), ['Nothing unasked', 'Verse', 'Checkable sources', 'Questions in order'])
  assert.match(web.requests.aside.at(-1).text, /Haiku are exempt\./)

  await press(panel, 'Restore the built-in ones')
  await save(panel)
  assert.deepEqual([(await criterionNames(panel))[0], savedBy(web).judge], ['Answer first', { exceptions: ['Haiku are exempt.'] }])
})

test('try it asks the judge what a real turn would, under unsaved criteria, and leaves no trace', async ({ web, open }) => {
  const panel = await openPanel(await open(), 'Criteria')
  for (let left = 5; left > 2; left--) await press(panel, 'Delete criterion 3')
  await panel.getByLabel('Text of criterion 1').fill('It must rhyme.')
  await panel.getByLabel('Question', { exact: true }).fill('Write a poem')
  await panel.getByLabel('Reply', { exact: true }).fill('Done.')
  const recorded = web.dsh.audit().length
  await press(panel, 'Score it')
  await shows(panel, 'Make it rhyme.')
  assert.deepEqual(await panel.locator('.bs-scores li').allTextContents(), ['Answer first3/10', 'Plain words9/10'])
  assert.deepEqual([web.dsh.audit().length, existsSync(web.dsh.settingsFile)], [recorded, false])

  const tried = web.requests.aside.at(-1)
  await save(panel)
  await web.converse('Write a poem')
  await until(() => web.dsh.audit().length > recorded)
  assert.notEqual(web.requests.aside.at(-1), tried)
  assert.deepEqual(web.requests.aside.at(-1).body, tried.body)
})

test('try it says when the judge fails, in the language of the page', async ({ open }) => {
  const panel = await openPanel(await open({ locale: 'zh-CN' }), '评审标准')
  await panel.getByLabel('回复', { exact: true }).fill('Refuse this')
  await press(panel, '开始评分')
  await shows(panel, '评审出错或超时')
  await shows(panel.locator('.bs-scores'), '先给答案')
})

test('cancelling a try hangs up on the judge', async ({ web, open }) => {
  const panel = await openPanel(await open(), 'Criteria')
  await panel.getByLabel('Reply', { exact: true }).fill('Never answer')
  await press(panel, 'Score it')
  const request = await until(() => web.requests.aside.find(({ text }) => text.includes('Never answer')))
  await press(panel, 'Cancel')
  assert.ok(await until(() => request.closedEarly))
})

test("settings are exported and imported, and so are dsh-quality-guard's", async ({ web, open }) => {
  write(web.dsh.settingsFile, '{ "gate": { "strict": true } }')
  const panel = await openPanel(await open(), 'Criteria')
  const exported = await downloaded(panel, 'Export settings')

  await upload(panel, Buffer.from('{ "judge": '))
  await shows(panel, 'settings.json was not imported')
  const theirs = { dryRun: false, triggers: { scoreThreshold: 75 }, criteria: [{ id: 'a', label: '简洁', enabled: true, text: '不啰嗦' }], exceptions: '代码\n诗歌' }
  await upload(panel, Buffer.from(JSON.stringify(theirs)))
  await shows(panel, 'Imported from dsh-quality-guard')
  await save(panel)
  assert.deepEqual(savedBy(web).judge, { dryRun: false, scoreThreshold: 75, criteria: theirs.criteria, exceptions: ['代码', '诗歌'] })

  await upload(panel, exported)
  await save(panel)
  assert.deepEqual(savedBy(web), { version: 1, gate: { strict: true } })
})

test('the opt-in for headless runs outlasts an export and an import', async ({ web, open }) => {
  write(web.dsh.settingsFile, '{ "judge": { "enabled": true } }')
  const exported = await downloaded(await openPanel(await open(), 'Guards'), 'Export settings')
  await web.forgetSettings()
  const panel = await openPanel(await open(), 'Guards')
  await upload(panel, exported)
  await panel.getByRole('row', { name: 'Judge · Headless runs too' }).waitFor()
  await save(panel)
  assert.deepEqual(savedBy(web), { version: 1, judge: { enabled: true } })
})

test('the keyboard alone opens the page, changes a setting, saves and leaves', async ({ web, open }) => {
  const page = await open()
  const keys = async (...all) => {
    for (const key of all) await page.keyboard.press(key)
  }
  const tabTo = locator => until(async () => (await locator.evaluate(element => element.matches(':focus'))) || void (await keys('Tab')))
  const button = page.getByRole('button', { name: 'Backstop', exact: true })
  await tabTo(button)
  await keys('Enter')
  await tabTo(page.getByRole('tab', { name: 'Overview' }))
  await keys('ArrowRight')
  await tabTo(page.getByRole('radiogroup', { name: 'Gate' }).getByLabel('On', { exact: true }))
  await keys('ArrowLeft', 'Tab', '4')
  await tabTo(page.getByRole('button', { name: 'Save' }))
  await keys('Enter')
  await shows(page, 'Saved.')
  assert.deepEqual(savedBy(web).gate, { dryRun: true, failureThreshold: 4 })
  // From 0.2 on it is a page, and no dialog to leave.
  if (!IS_0_1) return
  await keys('Escape')
  await page.getByRole('dialog').waitFor({ state: 'detached' })
  assert.ok(await button.evaluate(element => element.matches(':focus')))
})

test('a refused save leaves the keyboard on its button', async ({ web, open }) => {
  write(web.dsh.settingsFile, '{ broken')
  const page = await open()
  const panel = await openPanel(page, 'Guards')
  await panel.getByLabel('Most cuts').fill('1')
  // Long enough for a frame, in which the browser takes the focus from a disabled button.
  await page.route('**/call', route => setTimeout(() => route.continue().catch(() => {}), 100))
  const button = panel.getByRole('button', { name: 'Save', exact: true })
  await button.press('Enter')
  await shows(panel, 'so nothing was saved')
  assert.ok(await button.evaluate(element => element.matches(':focus')))
})
