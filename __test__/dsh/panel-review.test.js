// Reviews and limits in the panel and the header, in Chromium against the real `dsh web`.
import assert from 'node:assert/strict'
import { appendFileSync } from 'node:fs'
import { answers, isAsked, isLastWord, LAST_WORD } from '../../testkit/agents.js'
import { enter } from '../../testkit/browser.js'
import { Dsh, shell, write } from '../../testkit/dsh.js'
import { browserTests, chatOf, openPanel, press, shows, type } from '../../testkit/panel.js'
import { LET_PASS, STEP_IN } from '../../testkit/script.js'
import { until } from '../../testkit/until.js'
import { startWeb } from '../../testkit/web.js'

const REASON = 'It only counts <img src=x onerror="document.title=1"><b>up</b>.'

const test = browserTests(async () =>
  startWeb(await Dsh.withBackstop({ profile: 'web' }), {
    agent(request, index) {
      if (isLastWord(request)) return LAST_WORD
      return { text: isAsked(request) ? answers(index) : '', calls: [shell(`echo count ${index}`)] }
    },
    aside({ last }) {
      if (last.includes('Count on a bad line')) return { text: 'reason=It seems to', broken: true }
      return last.includes('Count for no reason') ? { ...STEP_IN, reason: REASON } : LET_PASS
    },
    config: { judge: { enabled: false } },
  }),
)

async function setUp(web, settings) {
  write(web.dsh.settingsFile, JSON.stringify(settings))
  await until(async () => (await web.panel('settings')).value.data.revision !== 'absent')
}

test('a review shows its verdict, its reason as quoted text, and its cost', async ({ web, open }) => {
  await setUp(web, { gate: { reviewSteps: 2 } })
  await web.converse('Count for no reason')
  const panel = await openPanel(await open())
  await shows(panel.getByRole('region', { name: 'Side calls' }), /2 reviews, for [\d,]+ tokens: 0 moving, 2 stuck, 0 with no answer/)
  await panel.getByRole('button', { name: /Reviewed the work it seemed stuck/ }).first().click()
  const facts = panel.locator('.bs-facts')
  await shows(facts, /^Cost\d+ tokens · /)
  assert.deepEqual([await facts.locator('q').textContent(), await facts.locator('img, b').count()], [REASON, 0])
})

test('an opinion that did not come says why, and its estimated tokens are marked', async ({ web, open }) => {
  const cost = { route: null, effort: null, finish: 'aborted', calls: 1, tokens: { input: 2000, output: 500 }, estimated: true, durationMs: 60_000 }
  const review = { guard: 'gate', action: 'review', reason: 'review', count: 40, noAnswer: 'timeout', ...cost }
  appendFileSync(web.dsh.auditFile, `${JSON.stringify({ version: 1, time: new Date(), session: 'slow', turn: 1, step: 40, dryRun: false, ...review })}\n`)
  const panel = await openPanel(await open())
  await panel.getByRole('button', { name: /Reviewed the work.*#slow/ }).click()
  for (const fact of ['Steps40', 'None came: it did not answer in time', '2,500 tokens (estimated)']) await shows(panel.locator('.bs-facts'), fact)
})

test('the header and /backstop show what is used of a limit, and Continue gives as much again', async ({ web, open }) => {
  await setUp(web, { limits: { steps: 3 } })
  const page = await open()
  await enter(page, web, 'Count to a thousand')
  await shows(page.locator('.bs-header'), '3/3 steps')
  await press(page, 'Backstop: 1 intervention')
  await shows(page.getByRole('dialog'), 'Steps3 / 3')
  await shows(page.getByRole('dialog'), /^Tokens[\d,]+, no limit/)
  await page.keyboard.press('Escape')
  await type(page, '/backstop')
  await shows(chatOf(page), 'Used since your last message: 3 of 3 steps')

  const before = web.requests.agent.length
  await press(page, 'Continue')
  await page.getByRole('button', { name: 'Backstop: 2 interventions' }).waitFor()
  await until(() => web.requests.agent.slice(before).some(isLastWord))
  assert.equal(web.requests.agent.slice(before).findIndex(isLastWord), 3)
})

test('the header and /backstop mark tokens that hold an estimate, until the count starts again', async ({ web, open }) => {
  await setUp(web, { gate: { reviewSteps: 2 }, limits: { steps: 4 } })
  const page = await open()
  const id = await enter(page, web, 'Count on a bad line')
  await page.getByRole('button', { name: /^Backstop: / }).click()
  await shows(page.getByRole('dialog'), /^Tokens≈[\d,]+, no limit/)
  await page.keyboard.press('Escape')
  await type(page, '/backstop')
  await shows(chatOf(page), /4 of 4 steps, ≈\d+ tokens/)

  await web.forgetSettings()
  await setUp(web, { limits: { steps: 1 } })
  await web.prompt(id, 'Count once more')
  await page.getByRole('button', { name: 'Backstop: 2 interventions' }).click()
  await shows(page.getByRole('dialog'), /^Tokens[\d,]+, no limit/)
})
