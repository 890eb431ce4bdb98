// "Scan my history", in Chromium against the real `dsh web`.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { scenarioNamed } from '../../testkit/scenarios.js'
import { ROOT } from '../../scripts/lib/run.js'
import { Dsh, write } from '../../testkit/dsh.js'
import { browserTests, openPanel, press, shows } from '../../testkit/panel.js'
import { replyTo } from '../../testkit/script.js'
import { until } from '../../testkit/until.js'
import { startWeb } from '../../testkit/web.js'

const PLAYED = ['stuck', 'repetition', 'empty']

/** A history from while Backstop was off, so that the overview has nothing else to show. */
const test = browserTests(async () => {
  const dsh = await Dsh.withBackstop({ profile: 'web', files: scenarioNamed('stuck').files })
  let playing
  const web = await startWeb(dsh, { config: { enabled: false }, agent: (request, index) => replyTo(playing.agent, request, index) })
  for (playing of PLAYED.map(scenarioNamed)) await web.converse(playing.task, { title: `Past ${playing.name}` })
  await until(() => dsh.sessions().flatMap(session => session.ends).length === PLAYED.length)
  // At the top, where it does not upset dsh's own list of conversations.
  write(join(dsh.home, 'sessions', 'session.v9.jsonl'), '{"type":"session","version":9}\n')
  return web
})

const cardOf = async (page, name = 'Past conversations') => (await openPanel(page)).getByRole('region', { name })
const rowsOf = async rows => (await rows.allInnerTexts()).map(row => row.replace(/\s+/g, ' ').trim())

test('a scan shows what the command finds, without conversation text, and is still there in another tab', async ({ web, open }) => {
  const page = await open()
  await shows(page, 'Past stuck')
  const card = await cardOf(page)
  await press(card, 'Scan my history')
  await shows(card, 'Worst cases')

  const env = { ...process.env, DSH_HOME: web.dsh.home }
  const report = JSON.parse(execFileSync(process.execPath, [join(ROOT, 'plugin', 'cli.js'), 'replay', '--json'], { env, stdio: 'pipe' }))
  const [[model, { trips }]] = Object.entries(report.models)
  await shows(card, `${report.findings.length} times Backstop would have stepped in`)
  await shows(card, `${report.charsAfterCuts.toLocaleString('en')} characters came after`)
  assert.deepEqual(await rowsOf(card.locator('tbody tr')), [`${model} 3 ${trips} 1 2`, 'completed 2 66.7%', 'at the output cap 1 33.3%'])
  assert.match((await rowsOf(card.getByRole('listitem'))).join('\n'), /^Breaker .* Past repetition Turn 1 .*\nGate .* Past stuck Turn 1 .*\nRescue /)
  await shows(card.getByRole('alert'), /session\.v9\.jsonl: log version 9 is newer/)
  assert.doesNotMatch(JSON.stringify(await web.panel('scan', { start: false })), /让我再想想|is not 108|Past stuck/)

  await shows(await cardOf(await open({ locale: 'zh-CN' }), '历史对话'), `${report.findings.length} 次本会介入`)
})

test('a running scan shows its progress, then its result', async ({ web, open }) => {
  // A real scan of this history is over before the page can ask.
  let isHeld = false
  const prepare = page =>
    page.route('**/dsh-backstop/call', async route => {
      if (!isHeld || route.request().postDataJSON().payload.endpoint !== 'scan') return route.fallback()
      const response = await route.fetch()
      const json = await response.json()
      if (json.result) json.result.value = { value: { state: 'running', bytes: 42, totalBytes: 100 } }
      return route.fulfill({ response, json })
    })
  await web.panel('scan', { start: true })
  const card = await cardOf(await open({ prepare }))
  await shows(card, 'Worst cases')
  isHeld = true
  await press(card, 'Scan again')
  await shows(card, '42%')
  assert.equal(await card.getByRole('progressbar').getAttribute('value'), '42')
  isHeld = false
  await shows(card, 'Worst cases')
})

test('what Backstop really did is told apart and agrees with the audit file, and a blank conversation is not counted', async ({ web, open }) => {
  write(web.dsh.settingsFile, '{ "enabled": true, "judge": { "enabled": false } }')
  await web.request('session/create', { cwd: web.dsh.workspace })
  await web.converse(scenarioNamed(PLAYED.at(-1)).task, { title: 'Guarded' })
  await until(() => web.dsh.sessions().flatMap(session => session.ends).length > PLAYED.length)
  await web.panel('scan', { start: true })
  const card = await cardOf(await open())
  await shows(card, '1 time Backstop stepped in')
  await shows(card, '4 turns in 4 conversations')
  await shows(card, 'Longest turns')
  assert.equal(web.dsh.audit().filter(({ action }) => action !== 'pass').length, 1)
})
