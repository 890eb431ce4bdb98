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

/** These need a browser, Rust or git for Windows, except the simulation, which is long and checks nothing that differs there. */
const LEFT_OUT = /^(panel-|faults-panic|memory|release|simulation)/

const { values, positionals: files } = parseArgs({ allowPositionals: true, options: { rust: { type: 'boolean' } } })

/** @param {string} folder */
const testsIn = folder =>
  readdirSync(join(ROOT, folder))
    .filter(name => name.endsWith('.test.js') && !LEFT_OUT.test(name))
    .map(name => `${folder}/${name}`)

/** @param {string[]} tests */
const testsPass = tests => passesInCopy(['npm', 'test', '--', '--no-build', ...tests])

/** @type {Record<string, () => boolean>} */
const RUST = { 'The Rust tests': rustTestsPass }

/** @type {Record<string, () => boolean>} */
const EVERYTHING = {
  ...RUST,
  'npm run lint -- --js': () => passesInCopy(['npm', 'run', 'lint', '--', '--js']),
  "The panel's bundle": () => passesInCopy(['node', 'scripts/panel.js']),
  '__test__/loop/': () => testsPass(testsIn('__test__/loop')),
  '__test__/dsh/': () => testsPass(testsIn('__test__/dsh')),
}

const parts = values.rust ? RUST : files.length > 0 ? { [files.join(' ')]: () => testsPass(files) } : EVERYTHING

installSystemPackages()
createPrefix()
if (!values.rust) copyCheckout(buildWindowsAddon())

const results = Object.entries(parts).map(([name, passes]) => ({ name, passed: passes() }))
console.log('\nUnder Wine, on a debug build with the GNU toolchain:')
for (const { name, passed } of results) console.log(`  ${passed ? 'passed' : 'FAILED'}  ${name}`)
process.exitCode = results.every(({ passed }) => passed) ? 0 : 1
