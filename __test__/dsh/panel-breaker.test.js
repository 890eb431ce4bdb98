// What dsh's own chat shows of a stream that the breaker cut, in Chromium against the real `dsh web`.
import assert from 'node:assert/strict'
import { enter } from '../../testkit/browser.js'
import { Dsh, shell } from '../../testkit/dsh.js'
import { browserTests, shows, type } from '../../testkit/panel.js'
import { calls } from '../../testkit/script.js'
import { startWeb } from '../../testkit/web.js'

const PHRASE = 'Round and round it goes. '
/** Past the highest bar that earlier cuts can raise. */
const TIMES = 8000
/** dsh's chat throws this for a frame in which a retry has replaced the cut text and shows none yet. It then draws on. */
const BLANK_FRAME = /withdrew materialized target/

const test = browserTests(async () =>
  startWeb(await Dsh.withBackstop({ profile: 'web' }), {
    agent({ last, text }) {
      const [, channel, then] = /Loop in (\w+), then (\w+)/.exec(text) ?? []
      if (!channel) return 'Hello.'
      if (then === 'loop' || !text.includes('was discarded')) return { loop: PHRASE, channel, times: TIMES }
      return then === 'act' && last.startsWith('[Backstop]') ? calls(shell('echo acted')) : 'The real answer.'
    },
  }),
)

/** Sends `request` from an open page, and checks the chat as it ends live and again after a reload. */
async function watch({ web, open }, request, check) {
  const page = await open()
  await enter(page, web, 'Say hello', request)
  await shows(page, 'Hello.')
  await type(page, request)
  await check(page)
  await page.reload()
  await check(page)
  page.errors.splice(0, Infinity, ...page.errors.filter(message => !BLANK_FRAME.test(message)))
}

for (const request of ['Loop in text, then answer', 'Loop in reasoning, then answer', 'Loop in text, then act']) {
  test(`"${request}" leaves a notice and the answer in the chat, and none of the repetition`, context =>
    watch(context, request, async page => {
      await shows(page, 'The real answer.')
      await shows(page, /cut the output and retried: /i)
      await shows(page, '1 intervention')
      assert.ok(!(await page.locator('body').textContent()).includes(PHRASE))
    }))
}

test('a turn that the breaker ends keeps none of the earlier attempts in the chat, and says why', context =>
  watch(context, 'Loop in text, then loop', async page => {
    await shows(page, 'Backstop ended this turn')
    assert.ok((await page.getByText(PHRASE).count()) <= 1)
  }))
