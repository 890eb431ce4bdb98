// `dsh-backstop replay` beside a plain Node script that only decompresses and parses the same logs. Needs Node 24.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { appendFileSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { ROOT } from '../scripts/lib/run.js'
import { jsonLines, pack, Session } from './replay/logs.js'

const MB = 1e6
/** A history is made of this many different sessions, over and over. Frames share nothing, so neither side gains. */
const SESSIONS = 24
const SESSION_BYTES = MB
/** Loaded into both contenders, to say what they used. */
const USAGE = `data:text/javascript,process.on('exit', () => console.error(JSON.stringify(process.resourceUsage())))`

/** @typedef {{ name: string, version: 0 | 4, megabytes: number, isOneFile?: boolean }} History */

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
 * @param {Omit<History, 'name'>} history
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
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stderr)
  assert.equal(JSON.parse(stdout).turns, turns)
  return { seconds, cpuSeconds: (userCPUTime + systemCPUTime) / 1e6, peakMegabytes: (maxRSS * 1024) / MB }
}

/**
 * A row for each kind of history. The contenders take turns, and the best round of each counts.
 * @param {number} [megabytes] The decompressed size of the large histories.
 */
export async function speed(megabytes = 1000) {
  /** @type {(History & { rounds: number })[]} */
  const histories = [
    { name: 'Version 4, many logs', version: 4, megabytes, rounds: 2 },
    { name: 'Version 4, one log', version: 4, megabytes, isOneFile: true, rounds: 2 },
    { name: 'Version 0, many logs', version: 0, megabytes, rounds: 2 },
    { name: 'Version 0, one log', version: 0, megabytes, isOneFile: true, rounds: 2 },
    { name: 'Version 4, a small history', version: 4, megabytes: 10, rounds: 7 },
  ]
  const rows = []
  for (const history of histories) {
    const home = mkdtempSync(join(tmpdir(), 'backstop-bench-'))
    try {
      const folder = join(home, 'sessions')
      const turns = await writeHistory(folder, history)
      const rounds = Array.from({ length: history.rounds }, () => ({
        replay: measure(['plugin/cli.js', 'replay', '--json'], home, turns),
        plain: measure(['bench/replay/plain.js', folder], home, turns),
      }))
      /** @param {'replay' | 'plain'} who */
      const best = who => rounds.map(round => round[who]).toSorted((a, b) => a.seconds - b.seconds)[0]
      const [replay, plain] = [best('replay'), best('plain')]
      rows.push({ name: history.name, megabytes: history.megabytes, replay, plain, ratio: plain.seconds / replay.seconds })
    } finally {
      rmSync(home, { recursive: true })
    }
  }
  return rows
}
