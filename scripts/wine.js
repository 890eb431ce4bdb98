// Usage: npm run test:wine               the Rust tests, the npm scripts and the JavaScript tests, as Windows programs under Wine
//        npm run test:wine -- FILE...    only these test files
//        npm run test:wine -- --rust     only the Rust tests
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { ROOT } from './lib/run.js'
import { buildWindowsAddon, rustTestsPass } from './wine/build.js'
import { copyCheckout, passesInCopy } from './wine/copy.js'
import { installSystemPackages } from './wine/packages.js'
import { createPrefix } from './wine/prefix.js'

/** These need a browser, Rust or git for Windows, except the simulation, which is long and gets a short run of its own. */
const LEFT_OUT = /^(panel-|faults-panic|memory|release|simulation)/

const { values, positionals: files } = parseArgs({ allowPositionals: true, options: { rust: { type: 'boolean' } } })

/** @param {string} folder */
const testsIn = folder =>
  readdirSync(join(ROOT, folder))
    .filter(name => name.endsWith('.test.js') && !LEFT_OUT.test(name))
    .map(name => `${folder}/${name}`)

/** @type {(script: string, ...args: string[]) => boolean} */
const scriptPasses = (script, ...args) => passesInCopy(['npm', 'run', script, '--', ...args])

/** @param {string[]} tests */
const testsPass = tests => scriptPasses('test', '--no-build', ...tests)

/** @type {Record<string, () => boolean>} */
const RUST = { 'The Rust tests': rustTestsPass }

/** @type {Record<string, () => boolean>} */
const EVERYTHING = {
  ...RUST,
  'npm run lint': () => scriptPasses('lint', '--js'),
  'npm run typecheck': () => scriptPasses('typecheck', '--no-build'),
  'npm run simulate': () => scriptPasses('simulate', '--no-build', '--turns', '200'),
  "The panel's bundle": () => passesInCopy(['node', 'scripts/panel.js']),
  '__test__/loop/': () => testsPass(testsIn('__test__/loop')),
  '__test__/dsh/': () => testsPass(testsIn('__test__/dsh')),
}

const parts = values.rust ? RUST : files.length > 0 ? { [files.join(' ')]: () => testsPass(files) } : EVERYTHING

installSystemPackages()
createPrefix()
if (!values.rust) copyCheckout(buildWindowsAddon())

const results = Object.entries(parts).map(([name, passes]) => {
  const started = Date.now()
  return { name, passed: passes(), seconds: Math.round((Date.now() - started) / 1000) }
})
console.log('\nUnder Wine, on a debug build with the GNU toolchain:')
for (const { name, passed, seconds } of results) console.log(`  ${passed ? 'passed' : 'FAILED'}  ${name} (${seconds} s)`)
process.exitCode = results.every(({ passed }) => passed) ? 0 : 1
