// What dsh's chat and header show of a turn in which Backstop stepped in, in Chromium against the real `dsh web`.
import assert from 'node:assert/strict'
import { enter } from '../../testkit/browser.js'
import { Dsh, shell } from '../../testkit/dsh.js'
import { IS_0_1, NEEDS_0_2 } from '../../testkit/host.js'
import { browserTests, chatOf, messageBox, newConversation, openPanel, press, shows, type } from '../../testkit/panel.js'
import { calls, STEP_IN } from '../../testkit/script.js'
import { until } from '../../testkit/until.js'
import { startWeb } from '../../testkit/web.js'

const SILENT = { reasoning: 'The answer is plain enough that I need not say it out loud, I think.' }
const FAIL = calls(shell('echo "Error: no such" rate; exit 1'))
const LOOP = { loop: 'Round and round it goes. ', times: 8000 }

/** The model's next step, by how the latest request begins. `steps` are those that it has taken since. */
const PLAYS = {
  'Hello': () => 'Hi.',
  'Continue': () => 'Carrying on.',
  'Add up': () => SILENT,
  'Get stuck': ({ wasTold }) => (wasTold ? 'I will stop here.' : FAIL),
  'Keep failing': () => FAIL,
  'Loop': () => LOOP,
}

function agent({ messages }) {
  const playOf = ({ role, text }) => role === 'user' && Object.keys(PLAYS).find(start => text.startsWith(start))
  const index = messages.findLastIndex(playOf)
  const since = messages.slice(index + 1)
  if (messages.findLast(({ text }) => text.includes('<goal_round>') || text.startsWith('Continue'))?.text.includes('<goal_round>')) {
    return messages.some(({ text }) => text.startsWith('Continue')) ? { hang: true } : SILENT
  }
  const [, file] = /after writing (\S+)/.exec(messages[index].text) ?? []
  if (file && !since.some(({ role }) => role === 'assistant')) return calls(['write', { file_path: file, content: 'Some notes.\n' }])
  return PLAYS[playOf(messages[index])]({ wasTold: since.some(({ text }) => text.includes('[Backstop]')) })
}

const test = browserTests(async () => startWeb(await Dsh.withBackstop({ profile: 'web' }), { agent, aside: [STEP_IN], config: { judge: { enabled: false } } }))

const switchesOf = page => page.getByRole('group', { name: 'Backstop in this conversation' })

test('a turn in which Backstop stepped in has one line, which opens to what the model was told', NEEDS_0_2, async ({ web, open }) => {
  const page = await open()
  const id = await enter(page, web, 'Hello, then trouble')
  await web.prompt(id, 'Get stuck')
  const lines = chatOf(page).getByRole('button', { name: /^Backstop asked the three questions: / })
  await lines.click()
  await shows(chatOf(page), /blocker=</)
  assert.deepEqual(await page.locator('[data-turn-tail]:has(.bs-turn-line)').evaluateAll(tails => tails.map(tail => tail.dataset.turnTail)), ['2'])
})

for (const [guard, request] of [['rescue', 'Add up'], ['gate', 'Keep failing'], ['breaker', 'Loop']]) {
  test(`after the ${guard} ends a turn, the chat still has the edited file and the answer of /backstop`, async ({ web, open }) => {
    const page = await open()
    await enter(page, web, `${request} after writing ${guard}.txt`)
    await shows(switchesOf(page), 'Backstop ended the turn')
    await type(page, '/backstop')
    const check = async () => {
      await shows(chatOf(page).locator('[data-chat-flow-kind=turn-tail]'), `${guard}.txt`)
      await shows(chatOf(page), 'The judge is off.')
    }
    await check()
    await type(page, 'Hello again')
    await shows(chatOf(page), 'Hi.')
    await check()
    await page.reload()
    await check()
  })
}

test('/backstop answers before the first message, and its answer is then in the chat', async ({ open }) => {
  const page = await open()
  await newConversation(page)
  await switchesOf(page).waitFor()
  await type(page, '/backstop')
  await shows(page, 'Backstop is watching this conversation.')
  await type(page, '/backstop of')
  await shows(page, 'Unknown subcommand: of')
  await type(page, 'Hello at last')
  await shows(chatOf(page), 'The gate is on. It is holding no call.')
  assert.equal(await page.getByText('Unknown subcommand: of').count(), 1)
})

test('after a halt the header offers to continue, also in a new page, and no longer once the work goes on', async ({ web, open }) => {
  const page = await open()
  await enter(page, web, 'Add up, then go on')
  await page.reload()
  await press(switchesOf(page), 'Continue')
  await shows(chatOf(page), 'Carrying on.')
  assert.deepEqual(await switchesOf(page).getByRole('button').evaluateAll(buttons => buttons.map(({ title }) => title)), ['Pause Backstop'])
  assert.doesNotMatch(await chatOf(page).innerText(), /goal/i)
})

test('Continue resumes the goal that the halt stopped', async ({ web, open, t }) => {
  const page = await open()
  const id = await enter(page, web, 'Hello, with a goal')
  t.after(() => web.request('session/cancel', { sessionId: id }))
  await web.command(id, '/goal Tidy the notes')
  await press(switchesOf(page), 'Continue')
  await shows(chatOf(page), 'Carrying on.')
  await until(() => web.requests.agent.some(({ text }) => /Carrying on\.[^]*<goal_round>/.test(text)))
})

test('in a narrow window nothing covers the count, Unlock, Pause or Resume', async ({ web, open }) => {
  const page = await open()
  await enter(page, web, 'Get stuck in a narrow place')
  await page.setViewportSize({ width: 360, height: 720 })
  await page.locator('.bs-dock').waitFor()
  // Playwright clicks only what is on top.
  for (const name of ['Unlock', 'Pause Backstop', 'Resume Backstop', 'Backstop: 1 intervention']) await press(page, name)
  await shows(page.getByRole('dialog'), 'Asked the three questions')
})

test('an English and a Chinese page each get their own language, in two conversations and in one', async ({ web, open }) => {
  const [english, chinese] = [await open(), await open({ locale: 'zh-CN' })]
  const inEnglish = await enter(english, web, 'Hello from the west')
  await switchesOf(english).waitFor()
  const inChinese = await enter(chinese, web, 'Hello from the east')
  await chinese.getByRole('button', { name: '暂停 Backstop' }).waitFor()
  await Promise.all([inEnglish, inChinese].map(id => web.prompt(id, 'Add up')))
  await shows(chatOf(english).locator('[data-chat-flow-kind=turn-error]'), /BACKSTOP/)
  await shows(chatOf(chinese).locator('[data-chat-flow-kind=turn-error]'), /模型/)
  assert.doesNotMatch(await chatOf(english).innerText(), /\p{Script=Han}/u)

  await chinese.getByRole('treeitem').getByText('Hello from the west').click()
  await shows(chatOf(chinese), 'Hello from the west')
  for (const [page, answer] of [[chinese, 'Backstop 正在守护本对话。'], [english, 'Backstop is watching this conversation.']]) {
    const told = page.waitForResponse(response => response.request().postData()?.includes('isInUse'))
    await messageBox(page).blur()
    await messageBox(page).focus()
    await told
    await type(page, '/backstop')
    await shows(chatOf(page), answer)
  }
})

test("the plugin's entry on dsh's Plugins page leads to the panel", NEEDS_0_2, async ({ open }) => {
  const page = await open()
  await press(page, 'Plugins')
  await press(page, 'View Backstop')
  await press(page, 'Open Backstop')
  await page.getByRole('tab', { name: 'Criteria' }).waitFor()
})

test('the page is a dialog on dsh 0.1 and a page of its own later, with one way in', async ({ open }) => {
  const page = await open()
  await (await openPanel(page)).waitFor()
  const counts = [page.getByRole('button', { name: 'Backstop', exact: true }), page.getByRole('dialog')].map(found => found.count())
  assert.deepEqual(await Promise.all(counts), [1, IS_0_1 ? 1 : 0])
})
