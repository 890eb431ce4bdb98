// Plays a situation through dsh's agent loop, so that Backstop itself writes the prompt and reads the answer.
/**
 * @import { Reply } from '../testkit/script.js'
 * @import { Step } from './situations/parts.js'
 * @typedef {(typeof import('./situations/index.js').SITUATIONS)[number]} Situation
 * @typedef {{ system: string, message: string, maxTokens: number }} Prompt
 */

// By a name that the type checker does not follow, since these parts of the testkit have no types.
const [{ isAsked }, { start }] = await Promise.all(['agents', 'loop'].map(name => import(`../testkit/${name}.js`)))

const GUARDS = ['gate', 'breaker', 'rescue', 'judge']

/**
 * What an agent would answer to the gate's three questions. It is made in one way for both labels.
 * @param {Step | undefined} last
 * @param {Step} next
 */
function threeAnswers(last, next) {
  const shown = (/** @type {Step | undefined} */ step) => Object.values(step?.call?.args ?? {}).join(' ')
  return `blocker=${last?.call?.output.split('\n')[0]}\nruled_out=${shown(last)}\nbest_path=${next.text || 'Next:'} ${shown(next)}`
}

/**
 * Gives the prompt of the first opinion, if one was asked for, and what Backstop read in `answer`.
 * @param {Situation} situation
 * @param {Reply} answer
 * @returns {Promise<{ prompt?: Prompt, stepsIn?: boolean }>}
 */
export async function play({ turns, guard, language }, answer) {
  /** @type {Step[]} */
  let steps = []
  /** @type {Step | undefined} */
  let step
  /** @type {(request: { last: string }) => Reply} */
  const agent = request => {
    const [before, next] = [step, steps.shift() ?? { text: 'Shall I go on?' }]
    step = next
    const text = isAsked(request) ? threeAnswers(before, next) : next.text
    return { text, calls: next.call && [[next.call.tool, next.call.args]], delta: 64 }
  }
  const names = turns.flatMap(turn => turn.steps.flatMap(({ call }) => call?.tool ?? []))
  const tools = Object.fromEntries(names.map(name => [name, () => step?.call?.output]))
  const config = { language, ...Object.fromEntries(GUARDS.map(name => [name, { enabled: name === guard }])) }

  /** @type {(() => unknown)[]} */
  const cleanUps = []
  const run = await start({ after: (/** @type {() => unknown} */ cleanUp) => cleanUps.push(cleanUp) }, { agent, aside: [answer], tools, config })
  try {
    const asked = () => run.audit().find((/** @type {{ calls?: number }} */ { calls }) => calls)
    for (const turn of turns) {
      steps = [...turn.steps]
      if (!asked()) await run.say(turn.message, turn.source)
    }
    const [request] = run.requests.aside
    return { prompt: request && { system: request.system, message: request.last, maxTokens: request.maxTokens }, stepsIn: asked()?.opinion }
  } finally {
    for (const cleanUp of cleanUps) await cleanUp()
  }
}
