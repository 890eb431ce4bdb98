// "Open the conversation" reaches the turn or says why not, in Chromium against the real `dsh web`.
import assert from 'node:assert/strict'
import { appendFileSync } from 'node:fs'
import { Dsh } from '../../testkit/dsh.js'
import { browserTests, chatOf, openPanel, press, shows } from '../../testkit/panel.js'
import { calls } from '../../testkit/script.js'
import { until } from '../../testkit/until.js'
import { startWeb } from '../../testkit/web.js'

const SILENT = { reasoning: 'The answer is plain enough that I need not say it out loud, I think.' }
const LONG = Array.from({ length: 40 }, (_, line) => `Paragraph ${line}.`).join('\n\n')
/** Backstop ends the second turn, and the model recovers in the others. */
const REQUESTS = ['Hesitate first', 'Add up the rates', 'Hesitate again']
/** dsh loads a chat 50 messages at a time. */
const LATER_TURNS = 4
const STEPS_PER_LATER_TURN = 15

function agent({ messages }) {
  const index = messages.findLastIndex(({ role, text }) => role === 'user' && /^(Hesitate|Add up|Plan)/.test(text))
  const [{ text: request }, ...since] = messages.slice(index)
  const steps = since.filter(({ role }) => role === 'assistant').length
  if (request.startsWith('Plan')) return steps < STEPS_PER_LATER_TURN ? calls(['todo_write', { todos: [{ content: `${request}.${steps}`, status: 'completed' }] }]) : LONG
  return request.startsWith('Hesitate') && since.some(({ text }) => text.includes('[Backstop]')) ? LONG : SILENT
}

let long

const test = browserTests(async () => {
  const web = await startWeb(await Dsh.withBackstop({ profile: 'web' }), { agent, config: { judge: { enabled: false }, gate: { enabled: false } } })
  long = await web.converse(REQUESTS[0], { title: 'Long talk' })
  for (const request of [...REQUESTS.slice(1), ...Array.from({ length: LATER_TURNS }, (_, turn) => `Plan ${turn}`)]) await web.prompt(long, request)
  return web
})

async function openRow(page, name) {
  const panel = await openPanel(page)
  await panel.getByRole('button', { name }).first().click()
  return panel
}

/** Waits until the request is the first thing in the chat's window. */
const isAtTop = (page, request) =>
  until(async () => {
    const { y } = await chatOf(page).getByText(request, { exact: true }).boundingBox()
    return y > 40 && y < 200
  })

test('a row leads to a turn that is not loaded, in a conversation that was left on another tab', async ({ open }) => {
  const page = await open()
  await page.getByRole('treeitem').getByText('Long talk').click()
  await shows(chatOf(page), 'Paragraph 39.')
  assert.equal(await chatOf(page).getByText(REQUESTS[0]).count(), 0)
  await page.getByRole('tab', { name: 'Trajectory' }).click()
  await press(await openRow(page, /Long talk.*Turn 1/), 'Open the conversation')
  await isAtTop(page, REQUESTS[0])
})

test('a turn that Backstop ended, and the one after it, each have their own place', async ({ open }) => {
  const page = await open()
  for (const turn of [3, 2]) {
    await press(await openRow(page, new RegExp(`Long talk.*Turn ${turn}`)), 'Open the conversation')
    await isAtTop(page, REQUESTS[turn - 1])
  }
  assert.equal(await page.locator('.bs-floating').count(), 0)
})

test('a turn that the chat does not have is reported', async ({ web, open }) => {
  const line = { version: 1, time: new Date(), session: long, turn: 99, step: 1, guard: 'rescue', action: 'steer', reason: 'cap', dryRun: false }
  appendFileSync(web.dsh.auditFile, `${JSON.stringify(line)}\n`)
  const page = await open()
  await press(await openRow(page, /Long talk.*Turn 99/), 'Open the conversation')
  await shows(page.getByRole('alert'), 'its chat does not show turn 99')
  await press(page, 'OK')
  await page.locator('.bs-floating').waitFor({ state: 'detached' })
})

test('an archived conversation says so in place of the button', async ({ web, open }) => {
  const sessionId = await web.converse('Hesitate, and be put away')
  await web.request('workspace/archiveSession', { sessionId })
  const panel = await openRow(await open(), /be put away/)
  await shows(panel, 'The conversation is archived')
  assert.equal(await panel.getByRole('button', { name: 'Open the conversation' }).count(), 0)
})
