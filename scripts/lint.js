// Usage: npm run lint [-- --js]      --js leaves out the Rust checks
import { parseArgs } from 'node:util'
import { run, tool } from './lib/run.js'
import { installDependencies } from './lib/setup.js'

const { values } = parseArgs({ options: { js: { type: 'boolean' } } })

installDependencies()
tool('oxlint', 'oxlint', ['--deny-warnings'])
if (!values.js) {
  run('cargo', ['fmt', '--check'])
  run('cargo', ['clippy', '--all-targets', '--locked', '--', '-D', 'warnings'])
}
