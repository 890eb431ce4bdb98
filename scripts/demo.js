// Usage: npm run demo [-- [--web] SCENARIO...]
import { run } from './lib/run.js'
import { buildAddon, DSH_PACKAGE, installDependencies, nodeForDsh } from './lib/setup.js'

console.log('Building the addon and setting up dsh. The first time, this takes a few minutes.')
buildAddon()
installDependencies(DSH_PACKAGE)
run(nodeForDsh(), ['demo/index.js', ...process.argv.slice(2)])
