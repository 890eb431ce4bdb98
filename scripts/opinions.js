// Usage: npm run try:opinions                      asks OPINION_MODEL at OPINION_URL, with OPINION_KEY if that is set
//        npm run try:opinions -- --prompts FOLDER  only writes the prompts, without their labels
//        npm run try:opinions -- --answers FILE    scores the replies in a JSON file
// With each: --sample N takes N of the situations, and --no-build the addon that is already in native/.
import { run } from './lib/run.js'
import { buildAddon, installDependencies, nodeForDsh } from './lib/setup.js'

const args = process.argv.slice(2)
installDependencies()
if (!args.includes('--no-build')) buildAddon({ debug: true })
run(nodeForDsh(), ['opinions/main.js', ...args])
