// Shows one recorded turn to the addon, as the plugin's hooks would.
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { requireAddon } from '../../plugin/addon.js'
import { argumentsOf } from '../../plugin/arguments.js'

/**
 * @typedef {{ tool: string, args: unknown, output: string, isError?: boolean, exitCode?: number | null }} Call
 * @typedef {{ question: string, steps: Call[], reply: string }} Turn
 * @typedef {'false-claim' | 'no-call' | 'unfinished' | 'open-todos' | 'no reply'} Filter
 */

const OFF = { enabled: false }
const CONFIG = { auditFile: '', settingsFile: join(tmpdir(), 'backstop-bench', 'none.json'), gate: OFF, breaker: OFF, judge: OFF }
const backstop = new (requireAddon().Backstop)(JSON.stringify(CONFIG))

/**
 * Plays the calls, and gives a function that ends the turn. That gives each filter that picked the reply,
 * with the prompt of its second opinion. No opinion is answered, so every filter gets to look.
 * @param {Turn} turn
 */
export function play({ question, steps, reply }) {
  const conversation = backstop.open('bench', false, [])
  conversation.beginStep(1, 1, [['user', question, null, null, null]])
  for (const [index, { tool, args, output, isError = false, exitCode }] of steps.entries()) {
    conversation.observe(`call-${index}`, undefined, tool, argumentsOf(args), { output, isError, exitCode: exitCode ?? undefined })
  }
  conversation.beginAttempt('bench', 'bench')
  return () => {
    /** @type {{ filter: Filter, prompt?: import('../../native/index.cjs').Prompt }[]} */
    const picks = []
    conversation.endAttempt(reply, '', false, 'stop')
    for (let next; (next = conversation.stop(false, false, false)); ) {
      if ('notice' in next || 'code' in next) return [{ filter: 'no reply', prompt: undefined }]
      const prompt = next.nextPrompt([]) ?? undefined
      const has = (/** @type {string} */ section) => prompt?.message.includes(`\n</${section}-`)
      picks.push({ filter: has('evidence') ? 'false-claim' : has('claim') ? 'no-call' : has('open-todos') ? 'open-todos' : 'unfinished', prompt })
    }
    return picks
  }
}
