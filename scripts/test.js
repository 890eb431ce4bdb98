// Usage: npm test                    every test, on a release build and the locked dsh 0.1
//        npm run test:0.2            fetches dsh 0.2.1, and runs the tests that load dsh, and the demo, on it
//        npm test -- --dsh VERSION   the same on a version or tag from npm, such as `latest`
//        npm test -- FILE...         only these files, on a debug build
//        npm test -- --only REGEX    only the JavaScript tests whose names match
//        npm test -- --no-build      on the addon that is already in native/
//        npm test -- --jobs N        N files at a time
import { availableParallelism } from 'node:os'
import { resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { NO_BROWSER } from '../testkit/browser.js'
import { fetchDsh } from './lib/hosts.js'
import { run } from './lib/run.js'
import { buildAddon, DSH_PACKAGE, installDependencies, nodeForDsh } from './lib/setup.js'

const { values, positionals: files } = parseArgs({
  allowPositionals: true,
  options: {
    dsh: { type: 'string' },
    only: { type: 'string' },
    'no-build': { type: 'boolean' },
    jobs: { type: 'string', default: `${availableParallelism()}` },
  },
})
const allFiles = files.length === 0
const everything = allFiles && !values.only

if (values.dsh) process.env.BACKSTOP_DSH = fetchDsh(values.dsh)
const isOtherDsh = Boolean(process.env.BACKSTOP_DSH)
/** Another dsh makes no difference to the Rust tests, or to the files that are left out here. */
const ALL_FILES = isOtherDsh ? '__test__/*/!(memory|release|simulation).test.js' : '__test__/*/*.test.js'

installDependencies()
// On any dsh, the tests take pnpm and Playwright from there.
if (allFiles || files.some(file => resolve(file).startsWith(DSH_PACKAGE))) installDependencies(DSH_PACKAGE)
if (everything && !isOtherDsh) run('cargo', ['test', '--locked'])
if (!values['no-build']) buildAddon({ debug: !allFiles })
run(nodeForDsh(), [
  '--test',
  '--test-reporter=spec',
  `--test-concurrency=${values.jobs}`,
  ...(values.only ? [`--test-name-pattern=${values.only}`] : []),
  ...(allFiles ? [ALL_FILES] : files),
])
if (everything && isOtherDsh) run(nodeForDsh(), ['demo/index.js'])
if (allFiles && NO_BROWSER) console.warn(`\nThe panel's browser tests were SKIPPED, as ${NO_BROWSER}.`)
