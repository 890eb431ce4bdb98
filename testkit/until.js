// Waiting for background work, such as a dry run's judge or a page's next poll.
import { setTimeout as sleep } from 'node:timers/promises'

/** Only ends a wait that would never end. */
export const PATIENCE_MS = 60_000
/** The pause doubles up to this, so that a short wait is quick and a long one is no busy loop. */
const LONGEST_PAUSE_MS = 50

/**
 * Waits until `probe` gives something, and returns that.
 * @template T
 * @param {() => T | Promise<T>} probe
 */
export async function until(probe) {
  const deadline = Date.now() + PATIENCE_MS
  for (let pause = 1; Date.now() < deadline; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    const found = await probe()
    if (found) return found
    await sleep(pause)
  }
  throw new Error(`Gave up waiting for ${probe}`)
}
