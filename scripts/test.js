// Usage: npm test                    every test, on a release build
//        npm test -- FILE...         only these files, on a debug build
//        npm test -- --only REGEX    only the JavaScript tests whose names match
//        npm test -- --no-build      on the addon that is already in native/
//        npm test -- --jobs N        N files at a time
import { resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { NO_BROWSER } from '../testkit/browser.js'
import { run } from './lib/run.js'
import { buildAddon, DSH_PACKAGE, installDependencies, nodeForDsh } from './lib/setup.js'

const { values, positionals: files } = parseArgs({
  allowPositionals: true,
  options: { only: { type: 'string' }, 'no-build': { type: 'boolean' }, jobs: { type: 'string' } },
})
const everything = files.length === 0

installDependencies()
if (everything || files.some(file => resolve(file).startsWith(DSH_PACKAGE))) installDependencies(DSH_PACKAGE)
if (everything && !values.only) run('cargo', ['test', '--locked'])
if (!values['no-build']) buildAddon({ debug: !everything })
run(nodeForDsh(), [
  '--test',
  '--test-reporter=spec',
  ...(values.jobs ? [`--test-concurrency=${values.jobs}`] : []),
  ...(values.only ? [`--test-name-pattern=${values.only}`] : []),
  ...(everything ? ['__test__/*/*.test.js'] : files),
])
if (everything && NO_BROWSER) console.warn(`\nThe panel's browser tests were SKIPPED, as ${NO_BROWSER}.`)
