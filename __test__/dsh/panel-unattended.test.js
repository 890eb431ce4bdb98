// What someone who was away finds in `dsh web`.
import assert from 'node:assert/strict'
import { cp } from 'node:fs/promises'
import { join } from 'node:path'
import { isLastWord, LAST_WORD } from '../../testkit/agents.js'
import { enter } from '../../testkit/browser.js'
import { Dsh, shell } from '../../testkit/dsh.js'
import { NEEDS_0_2 } from '../../testkit/host.js'
import { browserTests, chatOf, openPanel, press, shows } from '../../testkit/panel.js'
import { calls } from '../../testkit/script.js'
import { startWeb } from '../../testkit/web.js'

const SILENT = { reasoning: 'The answer is plain enough that I need not say it out loud, I think.' }
const parentAtRest = Promise.withResolvers()

function delegating({ text, messages }) {
  const isFirstStep = messages.every(({ role }) => role !== 'assistant')
  if (text.includes('Delegate this')) return isFirstStep ? calls(['subagent', { description: 'Build', prompt: 'Stay silent' }]) : 'Done.'
  return text.includes('Stay silent') ? parentAtRest.promise.then(() => SILENT) : 'Done.'
}

const test = browserTests(async () => {
  const [night, morning] = [await Dsh.withBackstop(), await Dsh.withBackstop({ profile: 'web' })]
  const agent = request => (isLastWord(request) ? LAST_WORD : calls(shell('echo 1')))
  await night.run('Count the sheep.', { agent, config: { limits: { steps: 1 } } })
  for (const folder of ['sessions', 'backstop']) await cp(join(night.home, folder), join(morning.home, folder), { recursive: true })
  return startWeb(morning, { agent: delegating })
})

test('a run with no title is listed by the end of its id, opens to the whole id, and can be continued', async ({ web, open }) => {
  const [{ session }] = web.dsh.audit()
  const page = await open()
  const panel = await openPanel(page)
  await panel.getByRole('button', { name: `#${session.slice(-8)} workspace` }).click()
  await shows(panel.locator('.bs-facts'), session)
  await press(panel, 'Open the conversation')
  await press(page, 'Continue')
  await shows(page, 'Done.')
})

test("a subagent that was halted between its parent's turns has one line in the parent's chat", NEEDS_0_2, async ({ web, open }) => {
  const page = await open()
  await enter(page, web, 'Delegate this')
  parentAtRest.resolve()
  await shows(chatOf(page), 'Backstop ended the turn in a subagent')
  assert.equal(await page.locator('.bs-turn-line').count(), 1)
})
