// Scripted agents that react to the gate, for the in-process loop.

/** Whether the model has just been asked the three questions, or denied a call for lack of the answers. */
export const isAsked = ({ last }) => /best_path=|性价比=/.test(last)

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
