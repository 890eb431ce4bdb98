// From a decision to its conversation and its evidence, and the header's switches, in Chromium against the real `dsh web`.
import assert from 'node:assert/strict'
import { appendFileSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { enter } from '../../testkit/browser.js'
import { Dsh, shell, write } from '../../testkit/dsh.js'
import { IS_0_1 } from '../../testkit/host.js'
import { browserTests, chatOf, downloaded, newConversation, openPanel, press, shows, type } from '../../testkit/panel.js'
import { reacting } from '../../testkit/scenarios.js'
import { calls, LET_PASS } from '../../testkit/script.js'
import { until } from '../../testkit/until.js'
import { startWeb } from '../../testkit/web.js'

const SILENT = { reasoning: 'The answer is plain enough that I need not say it out loud, I think.' }
const FAIL = calls(shell('echo "Error: no such" rate; exit 1'))
const DELEGATE = calls(['subagent', { description: 'Rate helper', prompt: 'Stay silent, child', ...(IS_0_1 && { run_in_background: false }) }])

const SCRIPTS = {
  config: { judge: { enabled: false } },
  aside: [LET_PASS],
  agent: request => {
    // dsh puts its own context after a conversation's first message.
    const asked = request.messages.findLast(({ role, text }) => role === 'user' && /^(Stay silent|Write a lot|\[Backstop\])/.test(text))?.text
    if (asked?.startsWith('Stay silent')) return SILENT
    if (request.text.includes('Get stuck')) return reacting([FAIL], ['I will stop here.'])(request)
    if (request.text.includes('Go round')) return reacting([{ loop: 'Let me weigh the ledger once more. ' }], ['Done.'])(request)
    if (request.text.includes('Delegate') && !request.messages.some(({ role }) => role === 'assistant')) return DELEGATE
    return asked === 'Write a lot' ? Array.from({ length: 60 }, (_, line) => `Paragraph ${line}.`).join('\n\n') : 'Done.'
  },
}

/** Its first two conversations are from before a restart. */
const test = browserTests(async () => {
  const dsh = await Dsh.withBackstop({ profile: 'web' })
  const before = await startWeb(dsh, SCRIPTS)
  await before.converse('Get stuck on the rates')
  await before.converse('Go round in circles')
  await until(() => dsh.sessions().filter(({ ends }) => ends.length > 0).length === 2)
  await before.close()
  return startWeb(dsh, SCRIPTS)
})

const activityOf = panel => panel.getByRole('region', { name: 'Activity' })

test('after a restart a row shows its request and its evidence, none of which is in our files', async ({ web, open }) => {
  const activity = activityOf(await openPanel(await open()))
  await activity.getByRole('button', { name: /Asked the three questions/ }).click()
  await shows(activity, 'Get stuck on the rates')
  await shows(activity, 'Error: no such rate')
  await activity.getByRole('button', { name: /Cut the output/ }).click()
  await shows(activity, 'the ledger once more. Let me weigh')
  assert.doesNotMatch(readFileSync(web.dsh.auditFile, 'utf8'), /no such|ledger|circles/)
})

test('a scan says when it ran, and its case has the reason of the feed and opens the conversation', async ({ open }) => {
  const page = await open()
  const panel = await openPanel(page)
  const reason = await activityOf(panel).getByRole('button', { name: /Cut the output/ }).locator('.bs-what > span:last-child').innerText()
  const scan = panel.getByRole('region', { name: 'Past conversations' })
  await press(scan, 'Scan my history')
  await shows(scan, new RegExp(`Scanned on .*${new Date().getFullYear()}`))
  await scan.getByRole('button', { name: new RegExp(reason, 'i') }).click()
  await shows(scan, 'Go round in circles')
  await press(scan, 'Open the conversation')
  await panel.waitFor({ state: 'detached' })
  await shows(chatOf(page), 'Go round in circles')
})

test('a row and the timeline lead to the turn, and the filters wait for the way back', async ({ web, open }) => {
  const page = await open()
  await enter(page, web, 'Stay silent at first', 'Long talk')
  await type(page, 'Write a lot')
  await shows(page, 'Paragraph 59.')
  const request = chatOf(page).getByText('Stay silent at first')
  const comesIntoView = () => until(async () => (await request.boundingBox()).y > 0)
  await until(async () => (await request.boundingBox()).y < 0)

  await page.getByRole('tab', { name: 'Backstop' }).click()
  await shows(page.locator('.bs-timeline header'), 'Stay silent at first')
  await press(page, 'Show in the chat')
  await comesIntoView()

  await enter(page, web, 'Somewhere else')
  const panel = await openPanel(page)
  await panel.getByLabel('30 days').check()
  await panel.getByRole('combobox', { name: 'Guard' }).selectOption('rescue')
  await panel.getByRole('button', { name: /Long talk.*Turn 1/ }).click()
  await press(panel, 'Open the conversation')
  await comesIntoView()
  await openPanel(page)
  assert.deepEqual([await panel.getByLabel('30 days').isChecked(), await panel.getByRole('combobox', { name: 'Guard' }).inputValue()], [true, 'rescue'])
})

test("a subagent's row has the name that dsh gives it, and counts in its parent", async ({ web, open }) => {
  const page = await open()
  await enter(page, web, 'Delegate this', 'The boss')
  await press(page, 'Backstop: 1 intervention')
  await shows(page.getByRole('dialog'), 'Subagent: Rate helper')
  await page.keyboard.press('Escape')
  const activity = activityOf(await openPanel(page))
  await activity.getByRole('button', { name: /The boss \/ Rate helper/ }).click()
  await shows(activity, 'Stay silent, child')
  await press(activity, 'Open the conversation')
  await shows(chatOf(page), 'Stay silent, child')
})

test('a branch counts what it inherited, and not what its parent did later', async ({ web, open }) => {
  const page = await open()
  const id = await enter(page, web, 'Stay silent early', 'Trunk')
  await web.fork(id, 'Twig')
  await type(page, 'Stay silent late')
  await page.getByRole('button', { name: 'Backstop: 2 interventions' }).waitFor()
  await page.getByRole('treeitem').getByText('Twig').click()
  await press(page, 'Backstop: 1 intervention')
  await shows(page.getByRole('dialog'), 'Inherited')
})

test('the header shows a pending gate and a pause, and its buttons unlock, pause and resume', async ({ web, open }) => {
  const page = await open()
  const id = await enter(page, web, 'Get stuck again')
  const switches = page.getByRole('group', { name: 'Backstop in this conversation' })
  await shows(switches, 'Gate is holding calls')
  await press(switches, 'Unlock')
  await switches.getByText('Gate is holding calls').waitFor({ state: 'detached' })
  await until(() => web.dsh.audit().some(({ session, reason }) => session === id && reason === 'user'))
  await press(switches, 'Pause Backstop')
  await shows(switches, 'Backstop is paused')
  await press(switches, 'Resume Backstop')
  await type(page, '/backstop')
  await shows(page, 'Backstop is watching this conversation.')
})

test('the header says when a pause could not be stored', async ({ web, open, t }) => {
  const folder = join(web.dsh.home, 'backstop', 'paused')
  rmSync(folder, { recursive: true, force: true })
  write(folder, 'a file in the place of the folder')
  t.after(() => rmSync(folder))
  const page = await open({ locale: 'zh-CN' })
  await enter(page, web, 'Stay silent, unstored')
  const switches = page.getByRole('group', { name: '本对话中的 Backstop' })
  await press(switches, '暂停 Backstop')
  await switches.getByRole('alert', { name: /重启之前有效：路径中有一段不是文件夹/ }).waitFor()
  await shows(switches, 'Backstop 已暂停')
  await press(switches, '恢复 Backstop')
  await switches.getByRole('alert').waitFor({ state: 'detached' })
})

test('Backstop can be paused before the first message', async ({ web, open }) => {
  const page = await open()
  await newConversation(page)
  await press(page, 'Pause Backstop')
  await shows(page, 'Backstop is paused')
  const [records, turns] = [web.dsh.audit().length, () => web.dsh.sessions().flatMap(({ ends }) => ends).length]
  const before = turns()
  await type(page, 'Stay silent while paused')
  await until(() => turns() > before)
  await page.getByRole('button', { name: 'Backstop: 0 interventions' }).waitFor()
  assert.deepEqual([web.dsh.audit().length, await page.getByText('Backstop is paused').count()], [records, 1])
})

test("what the user reads follows dsh's language, and a notice starts with what happened", async ({ web, open }) => {
  const page = await open({ locale: 'zh-CN' })
  await enter(page, web, 'Hello there')
  await page.getByRole('button', { name: '暂停 Backstop' }).waitFor()
  await type(page, 'Stay silent in English')
  await shows(chatOf(page), /^(Backstop )?让模型再走一步：/)
  await type(page, '/backstop')
  await shows(page, 'Backstop 正在守护本对话。')
  const notice = await until(() => web.dsh.sessions().flatMap(({ notices }) => notices).find(({ source }) => source.summary.startsWith('让')))
  assert.match(notice.text, /^[ -~\n]+$/)
})

test('the period applies to the feed and to both exports, and an old date has its year', async ({ web, open }) => {
  const old = { version: 1, time: '2025-03-04T12:00:00Z', session: 'ancient', turn: 1, step: 1, guard: 'rescue', action: 'steer', reason: 'cap', dryRun: false }
  appendFileSync(web.dsh.auditFile, `${JSON.stringify(old)}\n`)
  const panel = await openPanel(await open())
  const exported = async () => [await downloaded(panel, 'Export CSV'), await downloaded(panel, 'Export JSON')].map(file => file.includes('ancient'))
  await panel.getByRole('radio', { name: 'All' }).check()
  await shows(panel, 'Mar 4, 2025')
  assert.deepEqual(await exported(), [true, true])
  await panel.getByRole('button', { name: /ancient/ }).click()
  await shows(panel, 'The conversation was deleted')
  await panel.getByLabel('24 hours').check()
  await panel.getByText('Mar 4, 2025').waitFor({ state: 'detached' })
  assert.deepEqual(await exported(), [false, false])
})
