// Who may talk to the panel, and what is left of dsh's UI when the panel fails.
import assert from 'node:assert/strict'
import { once } from 'node:events'
import { existsSync, readdirSync, rmSync } from 'node:fs'
import { createServer, request } from 'node:http'
import { join } from 'node:path'
import { Dsh } from '../../testkit/dsh.js'
import { IS_0_1 } from '../../testkit/host.js'
import { browserTests, closePanel, openPanel, press, savedBy, shows, type } from '../../testkit/panel.js'
import { envelope, PANEL_PATH, startWeb } from '../../testkit/web.js'

const test = browserTests(async () => startWeb(await Dsh.withBackstop({ profile: 'web' })))

const SAVE = envelope('call', { endpoint: 'save', language: 'en', input: { revision: 'absent', changes: { enabled: false } } })
const BUNDLE = /dsh-backstop\/client/
/** dsh 0.2 serves several plugins in one file. */
const OUR_PART = /id: 'dsh-backstop'[^]*the panel did not load/

async function dshStillWorks(page, web, title) {
  await web.converse('Hello', { title })
  await page.getByRole('treeitem').getByText(title).click()
  await type(page, 'Are you there?')
  await page.getByText('Done.').nth(1).waitFor()
}

test('a request with a foreign Origin or Host is refused, and from 0.2 on one with no login', async ({ web }) => {
  const status = async headers => {
    const sent = request(new URL(PANEL_PATH, web.url), { method: 'POST', headers: { ...web.headers, ...headers } })
    const [response] = await once(sent.end(SAVE), 'response')
    return response.resume().statusCode
  }
  const foreign = [{ origin: 'http://other.test' }, { origin: 'null' }, { host: 'other.test' }, { host: 'other.test', origin: 'http://other.test' }]
  assert.deepEqual(await Promise.all(foreign.map(status)), [403, 403, 403, 403])
  if (!IS_0_1) assert.equal(await status({ cookie: '' }), 401)
  assert.equal(existsSync(web.dsh.settingsFile), false)
  assert.equal(await status({ origin: new URL(web.url).origin }), 200)
  assert.equal(savedBy(web).enabled, false)
})

test('a page of another origin can neither read nor save', async ({ web, open, t }) => {
  const other = createServer((_, response) => response.end('another site'))
  await once(other.listen(0, '127.0.0.1'), 'listening')
  t.after(() => other.close().closeAllConnections())
  const page = await open()
  await page.goto(`http://127.0.0.1:${other.address().port}`)
  const outcomes = await page.evaluate(
    ([url, body]) => {
      const post = mode => fetch(url, { method: 'POST', mode, body, headers: { 'content-type': 'application/json' } })
      return Promise.all(['cors', 'no-cors'].map(mode => post(mode).then(({ type }) => type, () => 'blocked')))
    },
    [new URL(PANEL_PATH, web.url).href, SAVE],
  )
  assert.deepEqual([outcomes, existsSync(web.dsh.settingsFile)], [['blocked', 'opaque'], false])
})

test('when the addon did not load, a banner says so and dsh works', async ({ open, t }) => {
  const dsh = await Dsh.withBackstop({ profile: 'web' })
  const native = join(dsh.profileFolder, 'node_modules', 'dsh-backstop', 'native')
  for (const name of readdirSync(native)) if (name.endsWith('.node')) rmSync(join(native, name))
  const web = await startWeb(dsh)
  t.after(web.close)
  const page = await open()
  await page.goto(web.url)
  const panel = await openPanel(page)
  await shows(panel.getByRole('alert'), 'Backstop did not load, so no guard is running')
  await shows(panel.getByRole('alert'), `${process.platform}-${process.arch}`)
  await closePanel(panel)
  await dshStillWorks(page, web, 'Without the addon')
})

for (const [fault, from, to] of [
  ['needs a package that dsh no longer supplies', 'dsh-client-ui-primitives', 'dsh-client-ui-gone'],
  ['throws while it starts', '.slots.inject(', '.slots.gone('],
]) {
  test(`dsh works when the panel ${fault}`, async ({ web, open }) => {
    const spoil = async route => route.fulfill({ contentType: 'text/javascript', body: (await (await route.fetch()).text()).replace(OUR_PART, ours => ours.replaceAll(from, to)) })
    const page = await open({ prepare: page => page.route(BUNDLE, spoil) })
    await dshStillWorks(page, web, fault)
    assert.equal(await page.getByRole('button', { name: /Backstop/ }).count(), 0)
  })
}

test('a part that cannot be drawn leaves the other parts and dsh standing', async ({ web, open }) => {
  const garble = route => {
    const { rpcId, payload } = route.request().postDataJSON()
    if (!['summary', 'feed'].includes(payload.endpoint)) return route.continue()
    return route.fulfill({ json: { type: 'server-response', rpcId, result: { ok: true, value: { value: { cursor: '1', data: {} } } } } })
  }
  const page = await open({ prepare: page => page.route('**/dsh-backstop/call', garble) })
  const panel = await openPanel(page)
  await shows(panel, 'Backstop could not show this')
  await panel.getByRole('tab', { name: 'Guards' }).click()
  await shows(panel, 'Failures to trip')
  await closePanel(panel)
  await dshStillWorks(page, web, 'With garbled answers')
})

test('the page says when dsh cannot be reached, and recovers with the changes kept', async ({ open }) => {
  const page = await open()
  const panel = await openPanel(page, 'Guards')
  await panel.getByLabel('Most cuts').fill('1')
  await page.route('**/dsh-backstop/call', route => route.abort())
  await shows(panel, 'Cannot reach Backstop')
  await press(panel, 'Export settings')
  await shows(panel, 'dsh does not answer')
  await page.unrouteAll()
  await panel.getByRole('alert').first().waitFor({ state: 'detached' })
  assert.equal(await panel.getByLabel('Most cuts').inputValue(), '1')
})
