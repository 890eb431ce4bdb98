// The panel on stand-ins for dsh 0.2, shaped from its source: its Fetch route, and its slots for a page of its own.
import assert from 'node:assert/strict'
import { Dsh } from '../../testkit/dsh.js'
import { start } from '../../testkit/loop.js'
import { browserTests, save, shows } from '../../testkit/panel.js'
import { startWeb } from '../../testkit/web.js'

const test = browserTests(async () => startWeb(await Dsh.withBackstop({ profile: 'web' })))

/** An agent loop whose `connection` is that of dsh 0.1.5 and later, and the route that the plugin gave it. */
async function laterHost(t) {
  const routes = []
  const connection = { fetch: { register: route => routes.push(route) }, rpc: { handle: () => assert.fail('rpc.handle throws from 0.1.5 on') } }
  const run = await start(t, { version: 4, agent: [{ reasoning: 'x'.repeat(50) }, 'Here.'], plugins: [{ apply: ctx => void ctx.provide('connection', connection) }] })
  assert.deepEqual(routes.map(({ path, methods, requestBody }) => [path, methods, requestBody]), [['/api/dsh-backstop/call', ['POST'], 'buffered']])
  return { run, post: body => routes[0].fetch(new Request(`http://127.0.0.1${routes[0].path}`, { method: 'POST', body })) }
}

/** Runs in the page: wraps the panel's plugin so that the two slots are declared after it starts, in dsh's real registry. */
function declareLaterSlots(loader) {
  const children = { main: { kind: 'keyed', scope: 'root' }, 'sidebar.panellist': { kind: 'list', scope: 'root' } }
  const wrap = (plugin, { createElement: h, useState }) => ({
    ...plugin,
    apply(ctx) {
      plugin.apply(ctx)
      const Shell = ({ renderSlot }) => {
        const [selected, select] = useState()
        const row = ({ options: { id, label } }) => h('button', { key: id, onClick: () => select(id) }, renderSlot('sidebar.panellist', { size: 16, active: id === selected }, { only: id }), label())
        const style = { position: 'fixed', inset: 0, display: 'flex', flexDirection: 'column', pointerEvents: 'auto', background: 'var(--dsw-alias-bg-base)' }
        return h('div', { style }, h('nav', { id: 'panels' }, ctx.slots.entries('sidebar.panellist').map(row)), selected && renderSlot('main', {}, { entryKey: selected }))
      }
      ctx.slots.inject('shell.overlay', () => ctx.slots.register({ name: 'shell.overlay', id: 'later-shell', children }, Shell))
    },
  })
  return { load: ({ id, factory }) => loader.load({ id, factory: require => wrap(factory(require), require('react')) }) }
}

test('the page takes its place among the native ones, and talks over the Fetch route', async ({ open, t }) => {
  const { run, post } = await laterHost(t)
  await run.say('Hello there')
  const prepare = async page => {
    await page.route(/dsh-backstop\/client/, async route => {
      const bundle = await (await route.fetch()).text()
      await route.fulfill({ contentType: 'text/javascript', body: bundle.replace('window.__ModuleLoader__', loader => `(${declareLaterSlots})(${loader})`) })
    })
    await page.route('**/dsh-backstop/call', route => route.fulfill({ status: 404 }))
    await page.route('**/api/dsh-backstop/call', async route => route.fulfill({ json: await (await post(route.request().postData())).json() }))
  }
  const page = await open({ prepare })
  await page.locator('#panels').getByRole('button', { name: 'Backstop' }).click()
  await shows(page, 'Sent one more step')
  assert.deepEqual([await page.getByRole('button', { name: /^Backstop/ }).count(), await page.getByRole('dialog').count()], [1, 0])

  await page.getByRole('tab', { name: 'Guards' }).click()
  await page.getByRole('radiogroup', { name: 'Judge' }).getByLabel('Off').check()
  await save(page)
  const judged = run.requests.aside.length
  await run.say('Hello again')
  assert.deepEqual([judged, run.requests.aside.length], [1, 1])
  assert.equal((await post('not JSON')).status, 400)
})
