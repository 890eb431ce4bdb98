// Plays episodes, seed after seed.
import { setTimeout as sleep } from 'node:timers/promises'
import { countDeadlinesInTicks } from './clock.js'
import { playEpisode } from './episode.js'

/** Only ends an episode that hangs: one takes a fraction of a second. */
const EPISODE_LIMIT_MS = 120_000

/** After each episode: how often each thing has happened so far, and what went wrong in it, if anything did. */
export async function* simulate(first) {
  const counts = { turns: 0 }
  const count = (what, times = 1) => {
    counts[what] = (counts[what] ?? 0) + times
    if (what.startsWith('turn ended')) counts.turns++
  }
  const restoreClock = countDeadlinesInTicks()
  try {
    for (let seed = first; ; seed++) {
      const failures = await watched(() => playEpisode(seed, count))
      const report = [`Seed ${seed} failed. To play it again: npm run simulate -- --seed ${seed} --turns 1`, ...failures]
      yield { counts, failure: failures.length > 0 ? report.join('\n') : undefined }
    }
  } finally {
    restoreClock()
  }
}

/** Adds the failures that no ledger sees: a hang, a throw, a floating rejection, and Backstop's lines on stderr. */
async function watched(play) {
  const failures = []
  const note = what => void failures.push(what?.stack ?? String(what))
  const { error } = console
  const ended = new AbortController()
  console.error = (line, ...rest) => (String(line).startsWith('dsh-backstop') ? note(line) : error(line, ...rest))
  process.on('unhandledRejection', note)
  try {
    const hang = sleep(EPISODE_LIMIT_MS, ['a conversation never came to rest'], { signal: ended.signal })
    failures.push(...(await Promise.race([play(), hang])))
  } catch (thrown) {
    note(thrown)
  } finally {
    ended.abort()
    console.error = error
    process.off('unhandledRejection', note)
  }
  return failures
}
