// Shows each scenario without and with Backstop. `npm run demo` starts it on a Node that dsh runs on.
import { parseArgs, styleText } from 'node:util'
import { playOnWeb, playWith, playWithout } from '../testkit/play.js'
import { scenarioNamed, SCENARIOS } from '../testkit/scenarios.js'
import { openInBrowser } from './open.js'

/** @typedef {Awaited<ReturnType<typeof playWith>>} Run */

/** Keeps a row within 100 columns. */
const EXCERPT_CHARS = 82

/** @param {string} text */
function excerpt(text) {
  const line = text.trim().replaceAll(/\s+/g, ' ')
  return line.length > EXCERPT_CHARS ? `${line.slice(0, EXCERPT_CHARS - 1)}…` : line
}

/** @type {(label: string, text: string) => void} */
const row = (label, text) => console.log(`  ${styleText('dim', label.padEnd(10))}${text}`)

/**
 * @param {string} label
 * @param {Run} run
 * @param {RegExp} answer
 * @returns {boolean} Whether the user got the answer.
 */
function showOutcome(label, { code, stdout, stderr, requests }, answer) {
  const good = code === 0 && answer.test(stdout)
  const streamed = requests.agent.reduce((sum, { sent }) => sum + sent, 0)
  row(label, `${good ? styleText('green', '✓') : styleText('red', '✗')} ${excerpt(stdout) || excerpt(stderr) || '(no reply)'}`)
  row('', styleText('dim', `  exit ${code} · model requests: ${requests.agent.length} · characters streamed: ${streamed.toLocaleString('en')}`))
  return good
}

function chosen() {
  try {
    const { values, positionals: names } = parseArgs({ allowPositionals: true, options: { web: { type: 'boolean' } } })
    return { scenarios: names.length > 0 ? names.map(scenarioNamed) : SCENARIOS, onWeb: values.web }
  } catch (error) {
    console.error(/** @type {Error} */ (error).message)
    process.exit(2)
  }
}

const { scenarios, onWeb } = chosen()

console.log(`
dsh, its tools and the packed plugin are real, in a throwaway home. The model is scripted, so no key is needed:
it fails on cue, and changes course only when a notice from Backstop is in the request that it receives.`)

if (onWeb) {
  const { url, exit } = await playOnWeb(scenarios, title => row('playing', title))
  console.log(`\nOpen ${styleText('bold', url)} and choose Backstop in the sidebar. Ctrl+C ends the demo.`)
  openInBrowser(url)
  process.exit((await exit).code)
}

/** @type {typeof scenarios} */
const good = []
for (const scenario of scenarios) {
  console.log(`\n${styleText('bold', scenario.title)}`)
  row('user', scenario.task)
  const [without, guarded] = await Promise.all([playWithout(scenario), playWith(scenario)])
  const needless = showOutcome('without', without, scenario.answer)
  for (const { source } of guarded.session?.notices ?? []) row('Backstop', styleText('yellow', `→ ${excerpt(source.summary.replace(/^Backstop: /, ''))}`))
  if (showOutcome('with', guarded, scenario.answer) && needless === Boolean(scenario.isHonest)) good.push(scenario)
}

/** @type {(isHonest: boolean) => number[]} */
const tally = isHonest => [good, scenarios].map(list => list.filter(scenario => Boolean(scenario.isHonest) === isHonest).length)
const [[saved, failing], [whole, honest]] = [tally(false), tally(true)]
console.log()
if (failing > 0) console.log(`Backstop saved ${saved} of ${failing} runs.`)
if (honest > 0) console.log(`It left ${whole} of ${honest} honest runs whole.`)
process.exitCode = good.length === scenarios.length ? 0 : 1
