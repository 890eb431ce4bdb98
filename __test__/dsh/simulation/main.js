// What `npm run simulate` runs on dsh's Node.
import { parseArgs } from 'node:util'
import { simulate } from './simulate.js'

const { values } = parseArgs({ options: { seed: { type: 'string', default: '1' }, turns: { type: 'string', default: '10000' } } })
const [seed, turns] = [values.seed, values.turns].map(Number)
if (!Number.isInteger(seed) || !(turns > 0)) throw new Error('--seed and --turns take whole numbers')

const REPORT_EVERY = 5000
const MAX_FAILED = 10
let [reported, failed] = [0, 0]
for await (const { counts, failure } of simulate(seed, turns === 1 ? 1 : undefined)) {
  if (failure) console.log(failure)
  failed += failure ? 1 : 0
  if (counts.turns >= reported + REPORT_EVERY) console.log(`${(reported = counts.turns)} turns`)
  if (counts.turns < turns && failed < MAX_FAILED) continue
  for (const what of Object.keys(counts).sort()) console.log(String(counts[what]).padStart(9), what)
  break
}
console.log(failed > 0 ? `Episodes that failed: ${failed}` : 'Every property held.')
// An episode that hung would keep the process alive.
process.exit(failed > 0 ? 1 : 0)
