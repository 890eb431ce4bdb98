// What a conversation shows of Backstop, and `/backstop`, in Chromium against the real `dsh web`.
import assert from 'node:assert/strict'
import { mkdirSync, readFileSync, rmSync } from 'node:fs'
import { reacting } from '../../testkit/scenarios.js'
import { enter } from '../../testkit/browser.js'
import { Dsh, shell, write } from '../../testkit/dsh.js'
import { browserTests, downloaded, openPanel, press, shows, type } from '../../testkit/panel.js'
import { calls } from '../../testkit/script.js'
import { until } from '../../testkit/until.js'
import { startWeb } from '../../testkit/web.js'

const MARKUP = '=1+1 <img src=x onerror="document.title=1"><b>粗</b>'
const SILENT = { reasoning: 'The answer is plain enough that I need not say it out loud, I think.' }
const FAIL = calls(shell('echo "Error: no such rate"; exit 1'))

const test = browserTests(async () =>
  startWeb(await Dsh.withBackstop({ profile: 'web' }), {
    agent: request => {
      if (request.text.includes('Get stuck')) return reacting([FAIL], ['I will stop here.'])(request)
      if (request.last.startsWith('[Backstop]')) return 'A better reply.'
      return request.last.startsWith('Stay silent') ? SILENT : 'A first draft.'
    },
    aside: ({ last }) => (last.includes('A better reply') ? '1:9 2:9 3:9 4:9 5:9' : `1:2 2:9 3:9 4:9 5:9\nFIX: ${MARKUP}`),
  }),
)

test('before any decision the page says what will show and what each guard is for', async ({ open }) => {
  const panel = await openPanel(await open())
  await shows(panel, 'Nothing has needed Backstop yet')
  await shows(panel.getByRole('region', { name: 'Breaker' }), 'Cuts output that has fallen into repetition')
})

test('an audit file that cannot be read is named, and the page does not say that nothing happened', async ({ web, open, t }) => {
  mkdirSync(web.dsh.auditFile, { recursive: true })
  t.after(() => rmSync(web.dsh.auditFile, { recursive: true }))
  const panel = await openPanel(await open())
  await shows(panel, 'audit.jsonl: it is not a file')
  assert.equal(await panel.getByText('Nothing has needed Backstop yet').count(), 0)
})

test('a conversation has a count in its header, a score on its reply and a timeline of its own', async ({ web, open }) => {
  write(web.dsh.settingsFile, '{ "judge": { "dryRun": false } }')
  const page = await open()
  await web.converse('Another conversation')
  await enter(page, web, 'Answer me')
  await press(page, 'Backstop score: 90')
  await shows(page.getByRole('dialog'), 'Answer first9/10')
  await page.getByRole('dialog').getByRole('button', { name: /Sent the reply back 59/ }).click()
  await shows(page.getByRole('dialog'), MARKUP)
  await page.keyboard.press('Escape')
  await page.getByRole('button', { name: 'Backstop: 1 intervention' }).waitFor()

  await type(page, 'Stay silent')
  await press(page, 'Backstop: 2 interventions')
  await shows(page.getByRole('dialog'), 'Sent one more step')
  await page.mouse.click(5, 5)
  await page.getByRole('tab', { name: 'Backstop' }).click()
  const timeline = page.locator('.bs-timeline').locator('h3, .bs-what b')
  await until(async () => (await timeline.count()) === 6)
  assert.deepEqual(await timeline.allTextContents(), ['Turn 1', 'Sent the reply back', 'Let it pass', 'Turn 2', 'Sent one more step', 'Let it pass'])
})

test('what the judge said is shown as text, and stays off the disk until auditText is on', async ({ web, open }) => {
  const page = await open()
  await enter(page, web, 'Answer me', MARKUP)
  await press(page, 'Backstop score: 59')
  await shows(page.getByRole('dialog'), MARKUP)
  await shows(page.getByRole('dialog'), 'Would have sent the reply back')
  await page.keyboard.press('Escape')
  assert.doesNotMatch(readFileSync(web.dsh.auditFile, 'utf8'), /onerror/)

  write(web.dsh.settingsFile, '{ "auditText": true }')
  await web.converse('Answer me again')
  await until(() => web.dsh.audit().at(-1).text?.fix === MARKUP)
  const panel = await openPanel(page)
  await panel.getByRole('button', { name: MARKUP }).click()
  await shows(panel.locator('.bs-facts'), MARKUP)
  assert.equal(await panel.locator('img, b:text-is("粗")').count(), 0)
  assert.ok(String(await downloaded(panel, 'Export CSV')).includes(`,"'${MARKUP.replaceAll('"', '""')}",,,\r\n`))
})

test('/backstop shows the state, pauses and resumes, and has help', async ({ web, open }) => {
  const page = await open()
  const id = await enter(page, web, 'Hello there')
  const rescues = () => web.dsh.audit().filter(({ session, guard }) => session === id && guard === 'rescue').length
  const silence = async text => {
    const turns = () => web.dsh.sessions().find(session => session.header.id === id).ends.length
    const before = turns()
    await type(page, text)
    await until(() => turns() > before)
  }
  await type(page, '/backstop')
  await shows(page, 'Backstop is watching this conversation.')
  await type(page, '/backstop help')
  await shows(page, 'lifts a pending gate')
  await type(page, '/backstop off')
  await shows(page, 'Backstop is paused in this conversation')
  await silence('Stay silent once')
  assert.equal(rescues(), 0)
  await type(page, '/backstop on')
  await until(async () => (await page.getByText('Backstop is watching this conversation.').count()) === 2)
  await silence('Stay silent twice')
  assert.equal(rescues(), 1)
})

test('/backstop unlock lifts a pending gate', async ({ web, open }) => {
  const page = await open()
  await enter(page, web, 'Get stuck')
  await type(page, '/backstop unlock')
  await shows(page, 'The gate is lifted')
  await page.getByRole('tab', { name: 'Backstop' }).click()
  await shows(page, 'at your request')
})

test('while the audit file cannot be written, a banner says so and the feed goes on', async ({ web, open, t }) => {
  rmSync(web.dsh.auditFile, { force: true })
  mkdirSync(web.dsh.auditFile)
  t.after(() => rmSync(web.dsh.auditFile, { recursive: true }))
  const panel = await openPanel(await open())
  await web.converse('Not on file')
  await shows(panel.getByRole('alert'), 'decisions cannot be written')
  await panel.getByRole('button', { name: /Would have sent the reply back.*Not on file/ }).waitFor()
})
