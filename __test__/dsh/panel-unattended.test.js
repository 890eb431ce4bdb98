// Finding, in `dsh web`, a headless run that stderr names by its id.
import { cp } from 'node:fs/promises'
import { join } from 'node:path'
import { isLastWord, LAST_WORD } from '../../testkit/agents.js'
import { Dsh, shell } from '../../testkit/dsh.js'
import { browserTests, openPanel, press, shows } from '../../testkit/panel.js'
import { calls } from '../../testkit/script.js'
import { startWeb } from '../../testkit/web.js'

const test = browserTests(async () => {
  const [night, morning] = [await Dsh.withBackstop(), await Dsh.withBackstop({ profile: 'web' })]
  const agent = request => (isLastWord(request) ? LAST_WORD : calls(shell('echo 1')))
  await night.run('Count the sheep.', { agent, config: { limits: { steps: 1 } } })
  for (const folder of ['sessions', 'backstop']) await cp(join(night.home, folder), join(morning.home, folder), { recursive: true })
  return startWeb(morning)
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
