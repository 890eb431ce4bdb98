// The longest that one request of the panel holds dsh's event loop, with 1 MB of settings in the request or in the file.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { mock } from 'node:test'
import { requireAddon } from '../plugin/addon.js'
import { printTable } from './table.js'

/** As much as a settings file may hold, less its other keys. */
const BYTES = (1 << 20) - 100
const ROUNDS = 3

/** @type {(item: (index: number) => unknown) => unknown[]} */
function listOf(item) {
  const items = []
  for (let bytes = 0; bytes < BYTES; bytes += Buffer.byteLength(JSON.stringify(items.at(-1))) + 1) items.push(item(items.length))
  return items.slice(0, -1)
}

const SHAPES = {
  'one long text': { 'rescue.steerText': '好'.repeat(BYTES / 3) },
  'short criteria': { 'judge.criteria': listOf(index => ({ text: `${index}` })) },
  'tool names': { 'gate.allowlist': listOf(index => `t${index}`) },
  'wrong values': { 'judge.criteria': listOf(() => 1) },
  'unknown keys': Object.fromEntries(listOf(index => [`k${index}`, 1]).map(pair => /** @type {[string, number]} */ (pair))),
}

/** @type {Record<string, (changes: object) => object>} */
const INPUTS = {
  settings: () => ({}),
  check: changes => ({ changes }),
  save: changes => ({ revision: 'stale', changes }),
  exportSettings: changes => ({ changes }),
  importSettings: changes => ({ base64: Buffer.from(JSON.stringify(changes)).toString('base64') }),
  scan: () => ({ start: true }),
  trial: changes => ({ changes, question: 'Why?', reply: 'Because.' }),
}

/** The quickest of three rounds counts. */
export async function speed() {
  // Each wrong file is rightly reported there, at length.
  mock.method(console, 'error', () => {})
  const { Backstop, Panel } = requireAddon()
  const home = mkdtempSync(join(tmpdir(), 'backstop-bench-'))
  const settingsFile = join(home, 'settings.json')
  const backstop = new Backstop(JSON.stringify({ settingsFile }), home)
  const panel = new Panel(backstop)
  const rows = Object.keys(INPUTS).map(endpoint => [endpoint])
  for (const changes of Object.values(SHAPES)) {
    writeFileSync(settingsFile, JSON.stringify(changes))
    backstop.settle()
    for (const row of rows) {
      const [endpoint] = row
      const request = JSON.stringify({ endpoint, language: 'en', input: INPUTS[endpoint](changes) })
      const times = []
      for (let round = 0; round < ROUNDS; round++) {
        const started = performance.now()
        const answer = endpoint === 'trial' ? panel.prepareTrial(request, { provider: 'p', model: 'm' }) : panel.call(request)
        times.push(performance.now() - started)
        await answer
      }
      row.push(Math.min(...times).toFixed(1))
    }
  }
  printTable(['Endpoint, ms with 1 MB of', ...Object.keys(SHAPES)], rows)
  backstop.close()
  rmSync(home, { recursive: true, force: true })
}
