// Plays a recorded turn through the agent loop, with a second opinion that always says `wrong`.
import { start, STEP_IN } from './loop.js'

/** dsh's text for a command that failed, where a record has only its exit code. */
const shown = ({ output, exitCode }) => (exitCode && !output.includes('[exit code: ') ? `${output}\n[exit code: ${exitCode}]` : output)

/**
 * Each of `calls` is a step of its own, and `reasoning` and `text` are the last.
 * Gives the reasons of the rescues that followed, and the opinions that were asked for.
 */
export async function playEnding(t, { user, calls, reasoning, text }) {
  let next = 0
  const answer = () => {
    const call = calls[next++]
    if (call.isError) throw new Error(call.output)
    return shown(call)
  }
  const steps = calls.map(({ tool, args }) => ({ calls: [[tool, args]] }))
  const run = await start(t, {
    agent: [...steps, { reasoning, text }, 'That is where it stands. Shall I go on?'],
    aside: [STEP_IN],
    tools: Object.fromEntries(calls.map(({ tool }) => [tool, answer])),
    config: { gate: { enabled: false }, breaker: { enabled: false }, judge: { enabled: false } },
    maxRequests: calls.length + 10,
  })
  await run.say(user)
  return { rescues: run.audit().map(({ reason }) => reason), opinions: run.requests.aside }
}
