// The overview, filled by the demo's runs, in Chromium against the real `dsh web`.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { appendFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { SCENARIOS } from '../../testkit/scenarios.js'
import { playOnWeb } from '../../testkit/play.js'
import { browserTests, downloaded, openPanel, press, savedBy, shows } from '../../testkit/panel.js'
import { until } from '../../testkit/until.js'

const CLI = fileURLToPath(new URL('../../plugin/cli.js', import.meta.url))

const test = browserTests(() => playOnWeb(SCENARIOS))

const rowsOf = panel => panel.locator('.bs-rows > li > button')
const rowsBecome = (panel, pattern) => until(async () => pattern.test((await rowsOf(panel).allInnerTexts()).map(text => text.replace(/\s+/g, ' ')).join('\n')))

test('the page names its parts, and charts what each guard did and what side calls cost', async ({ web, open }) => {
  const panel = await openPanel(await open())
  assert.deepEqual(await panel.getByRole('tab').allTextContents(), ['Overview', 'Guards', 'Criteria'])
  const verdicts = () => web.dsh.audit().filter(({ guard }) => guard === 'judge')
  await until(() => verdicts().length === SCENARIOS.length + 2)
  await panel.getByRole('img', { name: `90–100: Passed ${SCENARIOS.length}` }).waitFor()
  await panel.getByRole('img', { name: '50–59: Failed 2' }).waitFor()
  const asked = web.dsh.audit().filter(({ calls }) => calls > 0)
  assert.ok(asked.length > verdicts().length, 'second opinions count too')
  await shows(panel.getByRole('region', { name: 'Side calls' }), `${(120 * asked.length).toLocaleString('en')} tokens`)
  await shows(panel.getByRole('region', { name: 'Judge', exact: true }), '1 intervention + 1 in dry run')
  for (const [period, bars] of [['24 hours', 25], ['30 days', 31], ['12 months', 13]]) {
    await panel.getByLabel(period).check()
    const chart = panel.getByRole('region', { name: 'Interventions' })
    await chart.getByRole('img', { name: /Gate 2/ }).waitFor()
    assert.equal(await chart.getByRole('img').count(), bars)
  }
})

test('the overview leads with what followed, in the figures of `dsh-backstop stats`', async ({ web, open }) => {
  const panel = await openPanel(await open())
  const { guards, models } = JSON.parse(execFileSync(process.execPath, [CLI, 'stats', '--json', web.dsh.auditFile])).followed
  assert.equal(guards.gate['went-on'], 1)
  const lead = panel.getByRole('region').first()
  await shows(lead, 'What followed')
  for (const [name, figures] of [['By guard', guards], ['By model', models]]) {
    const rows = await lead.getByRole('table', { name }).locator('tbody tr').allInnerTexts()
    const expected = Object.entries(figures).map(([key, counts]) => [key, ...Object.values(counts).map(count => count || '–')].join(' '))
    assert.deepEqual(rows.map(row => row.trim().toLowerCase().replace(/\s+/g, ' ')), expected)
  }
})

test('the feed is filtered by guard, outcome and conversation, and a row opens to its evidence', async ({ open }) => {
  const panel = await openPanel(await open())
  const choose = (name, label) => panel.getByRole('combobox', { name }).selectOption({ label })
  await choose('Guard', 'Gate')
  await rowsBecome(panel, /^(Gate .*\n)*Gate Lifted the gate .*\nGate Asked the three questions .*Stuck retries.*$/)
  await rowsOf(panel).last().click()
  await shows(panel, 'Error: total(100) is not 108')

  await choose('Guard', 'All guards')
  await choose('Conversation', 'Repetition')
  await rowsBecome(panel, /^Judge Let it pass 100 .*\nBreaker Cut the output .*$/)
  await choose('Outcome', 'Any intervention')
  await rowsBecome(panel, /^Breaker .*$/)
})

test('a dry-run finding is marked, opens to its scores, and is enforced with one click', async ({ web, open }) => {
  const panel = await openPanel(await open(), 'Guards')
  await panel.getByLabel('Most cuts').fill('1')
  await panel.getByRole('tab', { name: 'Overview' }).click()
  await panel.getByRole('combobox', { name: 'Outcome' }).selectOption({ label: 'Dry-run findings' })
  await rowsBecome(panel, /^Judge Would have sent the reply back Dry run 59 .*$/)
  await rowsOf(panel).click()
  await shows(panel, 'Start with the port, and drop the background.')
  await shows(panel, 'Answer first2/10')

  await press(panel.getByRole('region', { name: 'Activity' }), 'Enforce')
  await panel.getByRole('button', { name: 'Enforce' }).first().waitFor({ state: 'detached' })
  assert.deepEqual(savedBy(web), { version: 1, judge: { dryRun: false } })
  // The change that was waiting is neither saved along nor in conflict.
  await press(panel, 'Save')
  await until(() => savedBy(web).breaker?.maxCuts === 1)
})

test('the filtered feed is exported as CSV and as JSON', async ({ web, open }) => {
  const panel = await openPanel(await open())
  await panel.getByRole('combobox', { name: 'Guard' }).selectOption('rescue')
  const rescues = web.dsh.audit().filter(({ guard }) => guard === 'rescue').toReversed()
  const exported = JSON.parse(await downloaded(panel, 'Export JSON'))
  assert.deepEqual(exported, rescues.map((record, index) => ({ ...record, followed: exported[index].followed })))
  const [headings, ...rows] = String(await downloaded(panel, 'Export CSV')).trimEnd().split('\r\n')
  assert.match(headings, /^\uFEFFtime,session,/)
  const column = name => rows.map(row => row.split(',')[headings.split(',').indexOf(name)])
  assert.deepEqual(column('reason'), rescues.map(({ reason }) => reason))
  assert.deepEqual(column('followed'), exported.map(({ followed }) => followed ?? ''))
  assert.ok(exported.some(({ followed }) => followed))
})

test('the feed shows a new decision while it is open', async ({ web, open }) => {
  const panel = await openPanel(await open())
  await rowsOf(panel).first().waitFor()
  await web.converse('Something new')
  await rowsBecome(panel, /^Judge Let it pass .*Something new/)
})

test('in Chinese, in the dark and in a narrow window, nothing is left in English or cut off', async ({ open }) => {
  const page = await open({ locale: 'zh-CN', colorScheme: 'dark', viewport: { width: 360, height: 720 } })
  const panel = await openPanel(page)
  for (const [part, text] of [['概览', '本会退回重写'], ['防护', '同一问题连续失败'], ['评审标准', '试一试']]) {
    await panel.getByRole('tab', { name: part }).click()
    await shows(panel, text)
    const overflow = await panel.getByRole('tabpanel').evaluate(body => body.scrollWidth - body.clientWidth)
    const ours = await panel.locator('h3, label, .bs-what, .bs-hint, .bs-note').allInnerTexts()
    assert.deepEqual([overflow, ours.filter(words => /[a-z]+ [a-z]+/i.test(words))], [0, []], part)
  }
  const red = await panel.evaluate(element => Number(/\d+/.exec(globalThis.getComputedStyle(element).color)))
  assert.ok(red > 192, `light text, not ${red}`)
})

test('a rule that is often overruled links to its setting', async ({ web, open }) => {
  const no = { version: 1, session: 'noes', turn: 1, guard: 'gate', action: 'pass', reason: 'repeat', dryRun: false, opinion: false }
  appendFileSync(web.dsh.auditFile, [1, 2, 3].map(step => `${JSON.stringify({ ...no, step, time: new Date() })}\n`).join(''))
  const panel = await openPanel(await open())
  await press(panel.getByText('one call was repeated with one result; 3 of 3 times'), 'Open its setting')
  await panel.getByLabel('Repeats to trip').and(panel.locator(':focus')).waitFor()
})

/** Runs in the page: the texts under `root` whose contrast with what lies behind them is under 4.5:1. */
function faintTexts(root) {
  const { document, getComputedStyle } = globalThis
  const canvas = document.createElement('canvas').getContext('2d', { willReadFrequently: true })
  const luminance = colours => {
    for (const colour of ['#fff', ...colours]) Object.assign(canvas, { fillStyle: colour }).fillRect(0, 0, 1, 1)
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map(byte => (byte <= 10 ? byte / 3294.6 : ((byte / 255 + 0.055) / 1.055) ** 2.4))
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05
  }
  const behind = element => (element ? [...behind(element.parentElement), getComputedStyle(element).backgroundColor] : [])
  const hasText = element => [...element.childNodes].some(node => node.nodeName === '#text' && node.data.trim())
  return [...root.querySelectorAll('*')]
    .filter(element => hasText(element) && element.checkVisibility() && !element.closest('[aria-disabled=true], :disabled'))
    .map(element => [element.textContent.slice(0, 30), luminance(behind(element)) / luminance([...behind(element), getComputedStyle(element).color])])
    .filter(([, ratio]) => Math.max(ratio, 1 / ratio) < 4.5)
}

test('text has a contrast of 4.5:1 in both themes, and no English term is left on the Chinese page', async ({ open }) => {
  for (const colorScheme of ['light', 'dark']) {
    const panel = await openPanel(await open({ locale: 'zh-CN', colorScheme }))
    await panel.getByRole('button', { name: /本会退回重写/ }).click()
    await shows(panel, '修改意见')
    for (const part of ['概览', '防护', '评审标准']) {
      await panel.getByRole('tab', { name: part }).click()
      assert.deepEqual(await panel.evaluate(faintTexts), [], `${part}, ${colorScheme}`)
      assert.doesNotMatch(await panel.innerText(), /\b(FIX|rework|auto|(?<!limits\.)tokens?)\b/, part)
    }
  }
})

test('a dsh that does not answer is reported in the language of the page', async ({ open }) => {
  const page = await open({ locale: 'zh-CN', prepare: page => page.route('**/dsh-backstop/call', route => route.abort()) })
  const panel = await openPanel(page)
  await shows(panel.getByRole('alert'), '无法连接 Backstop')
  assert.doesNotMatch(await panel.innerText(), /fetch/i)
  assert.equal(await page.locator('dialog.bs:not([data-window-drag-exclude])').count(), 0)
})

test('every reason has words of its own, in both languages', async ({ web, open }) => {
  const lines = [
    ['gate', 'trip', 'tool-errors same-failure rotation refusals dead-ends repeat cycle rereads empty-handed poll undo unanswered unchanged answered user no-way-forward'],
    ['breaker', 'cut', 'cycle drift pool'],
    ['rescue', 'steer', 'silence cap repetition leaked-call unfinished'],
    ['judge', 'rework', 'pass fail unknown unavailable'],
  ].flatMap(([guard, action, reasons]) =>
    reasons.split(' ').map(reason => ({ version: 1, time: new Date(), session: 'reasons', turn: 1, step: 1, guard, action, reason, dryRun: false })),
  )
  appendFileSync(web.dsh.auditFile, lines.map(line => `${JSON.stringify(line)}\n`).join(''))
  for (const [locale, filter, worded] of [['en-US', 'Conversation', /^[a-z]+( [a-z]+)+$/], ['zh-CN', '对话', /^[^a-z]+$/]]) {
    const panel = await openPanel(await open({ locale }))
    await panel.getByRole('combobox', { name: filter }).selectOption('reasons')
    await until(async () => (await rowsOf(panel).count()) === lines.length)
    const said = await panel.locator('.bs-what > span:last-child').allInnerTexts()
    assert.deepEqual([new Set(said).size, said.filter(words => !worded.test(words.replace(',', '')))], [lines.length, []])
  }
})

test('a period takes what `stats --since` takes, to the minute', async ({ web, open }) => {
  const [MINUTE, DAY] = [60_000, 86_400_000]
  const line = (session, ago) => ({ version: 1, time: new Date(Date.now() - ago), session, turn: 1, step: 1, guard: 'breaker', action: 'halt', reason: 'cycle', dryRun: false })
  const lines = [DAY, 7 * DAY].flatMap(span => [line('inside', span - 20 * MINUTE), line('outside', span + 2 * MINUTE)])
  appendFileSync(web.dsh.auditFile, lines.map(record => `${JSON.stringify(record)}\n`).join(''))
  const panel = await openPanel(await open())
  await panel.getByRole('combobox', { name: 'Outcome' }).selectOption({ label: 'Ended the turn' })
  for (const [period, since] of [['24 hours', '24h'], ['7 days', '7d']]) {
    await panel.getByLabel(period).check()
    const { ended } = JSON.parse(execFileSync(process.execPath, [CLI, 'stats', '--json', '--since', since, web.dsh.auditFile])).followed.guards.breaker
    assert.equal(ended, since === '24h' ? 1 : 3)
    await until(async () => (await rowsOf(panel).filter({ hasText: 'side' }).count()) === ended)
  }
})
