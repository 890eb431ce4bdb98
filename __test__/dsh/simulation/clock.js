// Backstop's deadlines, counted in turns of the event loop: a judge that hangs then costs no real minute,
// and a busy machine times nothing out.

/** The range of `judge.timeoutMs`. */
const [SHORTEST_MS, LONGEST_MS] = [1000, 120_000]
/** More than any scripted side call takes. */
const TICKS = 200

/** Returns the function that puts the real clock back. */
export function countDeadlinesInTicks() {
  const real = { setTimeout, clearTimeout }
  globalThis.setTimeout = (callback, ms, ...rest) => {
    if (!(ms >= SHORTEST_MS && ms <= LONGEST_MS)) return real.setTimeout(callback, ms, ...rest)
    const timer = { left: TICKS }
    const tick = () => (timer.left-- > 0 ? (timer.immediate = setImmediate(tick)) : callback(...rest))
    tick()
    return timer
  }
  globalThis.clearTimeout = timer => (timer?.immediate ? clearImmediate(timer.immediate) : real.clearTimeout(timer))
  return () => Object.assign(globalThis, real)
}
