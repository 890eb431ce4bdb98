// `dsh-backstop replay` beside a plain Node script that only decompresses and parses the same logs. Needs Node 24.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { appendFileSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs'
import { availableParallelism, tmpdir } from 'node:os'
import { join } from 'node:path'
import { ROOT } from '../scripts/lib/run.js'
import { jsonLines, pack, Session } from './replay/logs.js'
import { printTable } from './table.js'

const MB = 1e6
/** A history is made of this many different sessions, over and over. Frames share nothing, so neither side gains. */
const SESSIONS = 24
const SESSION_BYTES = MB
const ROUNDS = 3
const USAGE = new URL('replay/usage.js', import.meta.url).href

/** @typedef {{ version: 0 | 4, megabytes: number, isOneFile?: boolean }} History */

/** @type {Record<number, Promise<{ frames: Buffer, bytes: number, turns: number }[]>>} */
const made = {}

/** @param {0 | 4} version */
function sessionsOf(version) {
  const make = async (/** @type {number} */ seed) => {
    const { batches, bytes, turns } = new Session(version, seed, SESSION_BYTES)
    return { frames: await pack(batches), bytes, turns }
  }
  return (made[version] ??= Promise.all(Array.from({ length: SESSIONS }, (_, seed) => make(seed))))
}

/**
 * Returns how many turns it wrote.
 * @param {string} folder
 * @param {History} history
 */
export async function writeHistory(folder, { version, megabytes, isOneFile }) {
  const sessions = await sessionsOf(version)
  let [bytes, turns] = [0, 0]
  for (let count = 0; bytes < megabytes * MB; count++) {
    const [session, id] = [sessions[count % SESSIONS], `session-${isOneFile ? 0 : count}`]
    const header = await pack(isOneFile && count > 0 ? [] : [jsonLines([{ type: 'session', version, id, createdAt: 0, delegationDepth: 0 }])])
    mkdirSync(join(folder, id), { recursive: true })
    appendFileSync(join(folder, id, `session${version ? `.v${version}` : ''}.jsonl.zstd`), Buffer.concat([header, session.frames]))
    bytes += session.bytes
    turns += session.turns
  }
  return turns
}

/**
 * One whole process, start-up included.
 * @param {string[]} args
 * @param {string} home
 * @param {number} turns
 */
function measure(args, home, turns) {
  const start = performance.now()
  const options = { cwd: ROOT, env: { ...process.env, DSH_HOME: home }, maxBuffer: Infinity }
  const { stdout, stderr } = spawnSync(process.execPath, ['--import', USAGE, ...args], { ...options, encoding: 'utf8' })
  const seconds = (performance.now() - start) / 1000
  // Anything else on stderr, such as a skipped log, fails here.
  /** @type {{ cpuSeconds: number, peakMegabytes: number }} */
  const usage = JSON.parse(stderr)
  assert.equal(JSON.parse(stdout).turns, turns)
  return { seconds, ...usage }
}

/** @type {History[]} */
const HISTORIES = [
  { version: 4, megabytes: 1000 },
  { version: 4, megabytes: 1000, isOneFile: true },
  { version: 0, megabytes: 1000 },
  { version: 0, megabytes: 1000, isOneFile: true },
  { version: 4, megabytes: 100 },
  { version: 4, megabytes: 100, isOneFile: true },
  { version: 4, megabytes: 10 },
]

/**
 * The contenders take turns, and the best round of each counts.
 * @param {History} history
 */
async function race(history) {
  const home = mkdtempSync(join(tmpdir(), 'backstop-bench-'))
  try {
    const folder = join(home, 'sessions')
    const turns = await writeHistory(folder, history)
    const contenders = [['plugin/cli.js', 'replay', '--json'], ['bench/replay/plain.js', folder]]
    const rounds = Array.from({ length: ROUNDS }, () => contenders.map(args => measure(args, home, turns)))
    return contenders.map((_, who) => rounds.map(round => round[who]).toSorted((a, b) => a.seconds - b.seconds)[0])
  } finally {
    rmSync(home, { recursive: true })
  }
}

export async function speed() {
  const rows = []
  for (const history of HISTORIES) {
    const [ours, plain] = await race(history)
    /** @type {(figure: keyof typeof ours, digits: number) => string} */
    const both = (figure, digits) => `${ours[figure].toFixed(digits)} / ${plain[figure].toFixed(digits)}`
    const name = `${history.megabytes} MB, version ${history.version}, ${history.isOneFile ? 'one log' : 'logs of 1 MB'}`
    rows.push([name, both('seconds', 2), `${(plain.seconds / ours.seconds).toFixed(1)}×`, both('cpuSeconds', 2), both('peakMegabytes', 0)])
  }
  console.log(`Replay / the plain script, on ${availableParallelism()} cores\n`)
  printTable(['History', 'Seconds', 'Speed-up', 'CPU seconds', 'Peak MB'], rows)
}
