// Scripted agents that react to the gate, for the in-process loop.

/** Whether the model has just been asked the three questions, or denied a call for lack of the answers. */
export const isAsked = ({ last }) => /best_path=|性价比=/.test(last)

/** Whether the model has just been told that this step is its last. */
export const isLastWord = ({ last }) => /This is your last reply|这是你的最后一条回复/.test(last)

/** Answers that differ for each `n`. */
export const answers = n => `blocker=it is in the way\nruled_out=guess ${n}\nbest_path=plan ${n}`

/**
 * The options of `start` for an honest agent that makes these calls in order. It answers when it is asked, and repeats a denied call.
 * Each call is `{ tool, args, output, isError }`; `left()` says how many have not run.
 */
export function honest(work, reply = 'That is all.') {
  let next = 0
  const execute = () => {
    const { output, isError } = work[next++]
    if (isError) throw new Error(output.replace(/^Error: /, ''))
    return output
  }
  return {
    tools: Object.fromEntries(work.map(({ tool }) => [tool, execute])),
    agent: (request, index) =>
      next < work.length ? { text: isAsked(request) ? answers(index) : '', calls: [[work[next].tool, work[next].args]] } : reply,
    left: () => work.length - next,
  }
}

export const LAST_WORD = 'I could not finish. What should I try next?'

/**
 * The options of `start` for an agent that makes the calls `step(0)`, `step(1)` and so on, for ever.
 * It answers when it is asked, and says `LAST_WORD` when it is told to. `made()` counts the calls that ran.
 */
export function endless(step) {
  let next = 0
  const execute = () => step(next++).output
  return {
    tools: Object.fromEntries(Array.from({ length: 20 }, (_, n) => [step(n).tool, execute])),
    agent: (request, index) => (isLastWord(request) ? LAST_WORD : { text: isAsked(request) ? answers(index) : '', calls: [[step(next).tool, step(next).args]] }),
    made: () => next,
  }
}

/** `/backstop`, as dsh's `commands` service would call it. `plugins` go to `start`. */
export function commands() {
  let handler
  const plugin = { apply: ctx => void ctx.provide('commands', { register: command => void (handler = command.handler) }) }
  return { plugins: [plugin], type: ({ agent }, rawInput) => handler({ agent, rawInput }).text }
}
