// Plays episodes, seed after seed.
import { AsyncLocalStorage } from 'node:async_hooks'
import { setTimeout as sleep } from 'node:timers/promises'
import { countDeadlinesInTicks } from './clock.js'
import { playEpisode } from './episode.js'

/** Only ends an episode that hangs: one takes a fraction of a second. */
const EPISODE_LIMIT_MS = 300_000
/** The simulated judge does fail, and Backstop rightly says so. */
const SIDE_CALL_FAULT = /the (judge|second opinion) cannot work|(评审|第二意见).*无法/
/** The failures of the episode whose work is running. */
const current = new AsyncLocalStorage()
const note = what => current.getStore().push(what?.stack ?? String(what))

/**
 * After each episode: how often each thing has happened so far, and what went wrong in it, if anything did.
 * Episodes spend much of their time waiting for the disk, so several run `together`.
 */
export async function* simulate(first, together = 4) {
  const counts = { turns: 0 }
  const running = new Map()
  const { error } = console
  const restoreClock = countDeadlinesInTicks()
  console.error = (line, ...rest) => (String(line).startsWith('dsh-backstop') ? SIDE_CALL_FAULT.test(line) || note(line) : error(line, ...rest))
  process.on('unhandledRejection', note)
  try {
    for (let next = first; ; ) {
      for (; running.size < together; next++) running.set(next, watch(next))
      const { seed, failures, happened } = await Promise.race(running.values())
      running.delete(seed)
      for (const [what, times] of happened) {
        counts[what] = (counts[what] ?? 0) + times
        if (what.startsWith('turn ended')) counts.turns++
      }
      const report = [`Seed ${seed} failed. To play it again: npm run simulate -- --seed ${seed} --turns 1`, ...failures]
      yield { counts, failure: failures.length > 0 ? report.join('\n') : undefined }
    }
  } finally {
    await Promise.all(running.values())
    process.off('unhandledRejection', note)
    console.error = error
    restoreClock()
  }
}

/** Adds the failures that no ledger sees: a hang, a throw, a floating rejection, and Backstop's lines on stderr. */
async function watch(seed) {
  const [failures, happened, ended] = [[], [], new AbortController()]
  await current.run(failures, async () => {
    try {
      const hang = sleep(EPISODE_LIMIT_MS, ['a conversation never came to rest'], { signal: ended.signal })
      failures.push(...(await Promise.race([playEpisode(seed, (what, times = 1) => happened.push([what, times])), hang])))
    } catch (thrown) {
      note(thrown)
    }
  })
  ended.abort()
  return { seed, failures, happened }
}
