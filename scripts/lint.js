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
  const fuzz = ['--manifest-path', 'fuzz/Cargo.toml']
  run('cargo', ['fmt', '--check', ...fuzz])
  run('cargo', ['clippy', ...fuzz, '--target-dir', 'target', '--', '-D', 'warnings'])
}
