// Usage: npm run simulate [-- [--turns N] [--seed N] [--no-build]]
import { run } from './lib/run.js'
import { buildAddon, DSH_PACKAGE, installDependencies, nodeForDsh } from './lib/setup.js'

const args = process.argv.slice(2)
installDependencies(DSH_PACKAGE)
if (!args.includes('--no-build')) buildAddon()
run(nodeForDsh(), ['__test__/dsh/simulation/main.js', ...args.filter(arg => arg !== '--no-build')])
