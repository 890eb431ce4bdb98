// Usage: npm run bench [-- [--corpus DIR] [--files DIR] [--only NAME] [--gemini]]
import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { parseArgs } from 'node:util'
import { run } from '../scripts/lib/run.js'
import { buildAddon, nodeForDsh } from '../scripts/lib/setup.js'

/** Each names a module here that exports `speed(options)`, and may export `detection(corpusDir, options)`. */
const BENCHMARKS = [
  'disk',
  'endings',
  'loops',
  'panel',
  'panel-stalls',
  'replay',
  'stalls',
  'stuck',
  'overhead',
]

/** @type {(message: string) => never} */
const refuse = message => {
  console.error(`${message}\nUsage: npm run bench -- [--corpus DIR] [--files DIR] [--only ${BENCHMARKS.join('|')}] [--gemini]`)
  process.exit(2)
}

function readOptions() {
  try {
    return parseArgs({
      options: { corpus: { type: 'string' }, files: { type: 'string' }, only: { type: 'string' }, gemini: { type: 'boolean' }, built: { type: 'boolean' } },
    }).values
  } catch (error) {
    return refuse(/** @type {Error} */ (error).message)
  }
}

const { only, gemini, built, ...options } = readOptions()
// npm starts scripts in the project's root, but the path was typed where the user stood.
const [corpus, files] = [options.corpus, options.files].map(path => path && resolve(process.env.INIT_CWD ?? '.', path))
if (only && !BENCHMARKS.includes(only)) refuse(`There is no benchmark called ${only}.`)
for (const folder of [corpus, files]) if (folder && !existsSync(folder)) refuse(`There is no folder ${folder}.`)

if (built && only) {
  const benchmark = await import(`./${only}.js`)
  console.log(`## ${only}\n`)
  await benchmark.speed({ files })
  if (corpus) await benchmark.detection?.(corpus, { gemini })
} else {
  buildAddon()
  // A process for each, on the Node that dsh runs on, so that none inherits another's heap.
  const script = ['--disable-warning=ExperimentalWarning', fileURLToPath(import.meta.url), '--built']
  const rest = [...(corpus ? ['--corpus', corpus] : []), ...(files ? ['--files', files] : []), ...(gemini ? ['--gemini'] : [])]
  for (const name of only ? [only] : BENCHMARKS) run(nodeForDsh(), [...script, '--only', name, ...rest])
}
