// The package as dsh's plugin market lists and installs it. The registry is the test's own.
import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { test } from 'node:test'
import { ROOT } from '../../scripts/lib/run.js'
import { Dsh, tarball } from '../../testkit/dsh.js'
import { importDsh, NEEDS_0_2 } from '../../testkit/host.js'
import { startWeb } from '../../testkit/web.js'

const manifest = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'))
const { name, version, engines, keywords } = manifest

/** An npm registry that has only this package. */
async function startRegistry(t) {
  const bytes = readFileSync(tarball())
  const server = createServer(({ url: path }, response) => {
    if (path === '/package.tgz') return response.end(bytes)
    if (path !== `/${name}`) return response.writeHead(404).end()
    const dist = { tarball: `${url}package.tgz`, integrity: `sha512-${createHash('sha512').update(bytes).digest('base64')}` }
    response.setHeader('content-type', 'application/json')
    response.end(JSON.stringify({ name, 'dist-tags': { latest: version }, versions: { [version]: { ...manifest, dist } }, time: { [version]: new Date() } }))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  t.after(() => server.close())
  const url = `http://127.0.0.1:${server.address().port}/`
  return url
}

test('a new release installs into a running dsh as the market does it, guards at once, and makes a valid entry of an index', NEEDS_0_2, async t => {
  const { marketInstallTarget, parseMarketIndex } = await importDsh('dsh-plugin-market-index')
  const registry = await startRegistry(t)
  const release = { version, engines, publishTimestamp: 0, source: { type: 'npm', registry } }
  const web = await startWeb(new Dsh({ profile: 'web' }), {
    agent: [{ reasoning: 'The user greets me, so a short greeting in return is all that is needed.' }, 'Hello.'],
    patch: [{ id: 'plugin-manager', config: { registry, fallbackRegistries: [] } }],
  })
  t.after(web.close)

  const { spec, ...options } = marketInstallTarget(name, release)
  const result = await web.call('pluginManager/installBundle', { spec, options })
  assert.partialDeepStrictEqual(result, { bundle: name, version, application: 'applied' })
  await web.converse('Hi.')
  assert.match(web.requests.agent.at(-1).last, /^\[Backstop\]/)
  assert.ok((await web.panel('settings')).value)

  const { meta } = (await web.call('pluginManager/listBundles', {})).find(bundle => bundle.name === name)
  const index = { format: 1, title: 'Test', plugins: [{ name, ...meta, metadata: { keywords }, versions: [release] }] }
  const [{ title, description, icon }] = parseMarketIndex(index, registry).plugins
  assert.deepEqual(title, { en: 'Backstop', zh: 'Backstop' })
  assert.match(description.zh, /\p{Script=Han}/u)
  assert.match(icon, /^data:image\/svg\+xml;base64,/)
})
