// How the time to open the panel grows with the audit trail, in Chromium against the real `dsh web`.
import { renameSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { closePanel, launch, newTab, NO_BROWSER } from '../testkit/browser.js'
import { Dsh, scratchFolder, write } from '../testkit/dsh.js'
import { PATIENCE_MS } from '../testkit/until.js'
import { startWeb } from '../testkit/web.js'
import { DSH_PACKAGE, installDependencies } from '../scripts/lib/setup.js'
import { printTable } from './table.js'

const SIZES = [1_000, 100_000]
const ROUNDS = 7
const MEASURES = ['First open, with no line read yet', 'A later open', 'First open, until every line is counted']
const LINES_PER_FILE = 15_000
const LINES_PER_SESSION = 20
/** Within the period that the page opens with, so that its feed counts every line. */
const SPAN_MS = 5 * 86_400_000

/**
 * Mostly verdicts, which are the longest lines.
 * @param {number} n
 * @param {number} size
 */
function auditLine(n, size) {
  const total = 50 + ((n * 37) % 51)
  const verdict = {
    guard: 'judge', action: total < 80 ? 'rework' : 'pass', reason: total < 80 ? 'fail' : 'pass', dryRun: true, messageId: crypto.randomUUID(), total,
    scores: ['Answer first', 'Plain words', 'Nothing unasked', 'Checkable sources', 'Questions in order'].map(label => ({ id: label, label, score: 8 })),
    route: { provider: 'deepseek', model: 'deepseek-v4-flash' }, effort: 'off', finish: 'stop', calls: 1, tokens: { input: 900, output: 30 }, durationMs: 1500,
  }
  const rescue = { guard: 'rescue', action: 'steer', reason: 'silence', dryRun: false }
  const time = new Date(Date.now() - SPAN_MS * (1 - n / size))
  return `${JSON.stringify({ version: 1, time, session: `session-${Math.floor(n / LINES_PER_SESSION)}`, turn: 1, step: 1, ...(n % 10 ? verdict : rescue) })}\n`
}

/**
 * A folder of audit files.
 * @param {number} size
 */
function historyOf(size) {
  const folder = scratchFolder()
  for (let start = 0; start < size; start += LINES_PER_FILE) {
    const length = Math.min(LINES_PER_FILE, size - start)
    const suffix = start + length < size ? `.${start / LINES_PER_FILE + 1}` : ''
    write(join(folder, `audit.jsonl${suffix}`), Array.from({ length }, (_, n) => auditLine(start + n, size)).join(''))
  }
  return folder
}

/**
 * Runs in the page. Gives the milliseconds from the click until the charts and the feed are drawn, and until they count every line.
 * @param {any} button
 * @param {{ size: number, patienceMs: number }} options
 */
async function timeOpening(button, { size, patienceMs }) {
  const { ownerDocument: page } = button
  const started = performance.now()
  /** @param {() => unknown} isDrawn */
  const drawn = async isDrawn => {
    do {
      if (performance.now() - started > patienceMs) throw new Error(`The page shows only: ${page.body.innerText}`)
      await new Promise(resolve => page.defaultView.requestAnimationFrame(resolve))
    } while (!isDrawn())
    return performance.now() - started
  }
  button.click()
  const open = await drawn(() => page.querySelector('.bs-plot i') && page.querySelector('.bs-rows li'))
  const isComplete = (text = page.querySelector('.bs-page').textContent) => text.includes(`${size.toLocaleString('en')} records`) && !text.includes('Reading older')
  const complete = isComplete() ? open : await drawn(isComplete)
  return { open, complete }
}

/**
 * @param {any} page
 * @param {number} size
 */
async function openAndClose(page, size) {
  const times = await page.getByRole('button', { name: 'Backstop', exact: true }).evaluate(timeOpening, { size, patienceMs: PATIENCE_MS })
  await closePanel(page.locator('.bs-page'))
  await page.locator('.bs-page').waitFor({ state: 'detached' })
  return times
}

/** One dsh serves all rounds, since a boot takes far longer than what is measured. */
export async function speed() {
  if (NO_BROWSER) return console.log(`Skipped, as ${NO_BROWSER}.\n`)
  installDependencies(DSH_PACKAGE)
  /** @type {{ size: number, folder: string, runs: number[][] }[]} */
  const cases = SIZES.map(size => ({ size, folder: historyOf(size), runs: [] }))
  const [web, browser] = await Promise.all([Dsh.withBackstop({ profile: 'web' }).then(startWeb), launch()])
  const page = await newTab(browser)
  await page.goto(web.url, { waitUntil: 'networkidle' })
  const auditFolder = dirname(web.dsh.auditFile)
  for (let round = 0; round < ROUNDS; round++) {
    for (const { size, folder, runs } of cases) {
      renameSync(folder, auditFolder)
      const [first, later] = [await openAndClose(page, size), await openAndClose(page, size)]
      runs.push([first.open, later.open, first.complete])
      // A look that finds no files makes the index forget them.
      renameSync(auditFolder, folder)
      await web.panel('feed', { filter: {}, limit: 1 })
    }
  }
  await Promise.all([browser.close(), web.close()])

  const rows = MEASURES.map((name, index) => {
    const [small, large] = cases.map(({ runs }) => runs.map(run => run[index]).sort((a, b) => a - b)[ROUNDS >> 1])
    return [name, Math.round(small), Math.round(large), (large / small).toFixed(2)]
  })
  printTable([`Milliseconds, median of ${ROUNDS}`, ...SIZES.map(size => `${size.toLocaleString('en')} lines`), 'Ratio'], rows)
}
