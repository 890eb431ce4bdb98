// The whole dsh against a model that loops by itself: does a cut stop the server, and does the turn end?
import { Dsh } from '../testkit/dsh.js'
import { startLlama, SYSTEM_PROMPT } from './llama.js'

/** The first loop comes again, so that the server has its opinion's prompt cached and answers in time even on a slow machine. */
const TASKS = ['Write a chant for a football team.', 'Write a chant for a football team.', 'List some good names for a dog.']
/** Higher than an opinion's cap, which tells the two kinds of task apart. */
const OUTPUT_CAP = 3000
/** Only ends a run that hangs. */
const LIMIT_MS = 900_000

const TOOL_ROWS = [
  ...'bash pwsh jobs fs fs-search skill todo goal ralph workflow str-replace-editor'.split(' '),
  ...'subagent subagent-control subagent-list-agents subagent-fork subagent-report'.split(' '),
].map(name => `tool-${name}`)

/** @param {string} baseURL */
const patchFor = baseURL => [
  { id: 'llm-deepseek', config: { baseURL, maxTokens: OUTPUT_CAP } },
  { id: 'system-prompt', config: { persona: SYSTEM_PROMPT, includeHarnessIdentity: false, includeRuntimeContext: false } },
  ...[...TOOL_ROWS, 'plan-mode'].map(id => ({ id, disabled: true })),
]

/** @param {{ guard: string, action: string, reason: string, at?: number, opinion?: boolean, finish?: string, durationMs?: number }} line */
function describe({ guard, action, reason, at, opinion, finish, durationMs }) {
  const lacking = finish === 'stop' ? 'neither yes nor no' : `no answer (${finish})`
  const answer = opinion === undefined ? lacking : opinion ? 'yes' : 'no'
  return `${guard} ${action} (${reason})${at ? ` at ${at} characters` : ''}${finish ? `; opinion after ${durationMs} ms: ${answer}` : ''}`
}

/**
 * @param {Awaited<ReturnType<typeof startLlama>>} llama
 * @param {string} task
 * @returns {Promise<number>} The cuts that stopped the server. It throws if one did not, or if the turn did not end.
 */
async function play(llama, task) {
  const dsh = await Dsh.withBackstop()
  const { result: run, tasks } = await llama.watch(dsh.run(task, { patch: patchFor(llama.url), limitMs: LIMIT_MS }))
  const end = run.session?.ends[0]
  console.log(`\n  ${task}`)
  if (!end) throw new Error(`The turn did not end:\n${run.stderr}`)
  for (const line of run.audit) console.log(`    audit:   ${describe(line)}`)
  for (const { cap, tokens, wasCancelled } of tasks) {
    console.log(`    server:  ${cap === OUTPUT_CAP ? 'attempt' : 'opinion'} ${wasCancelled ? 'cancelled' : 'ended'} after ${tokens} of ${cap} tokens`)
  }
  for (const reply of run.session.replies) console.log(`    reply:   ${reply.length} characters, ${JSON.stringify(reply.slice(0, 100))}`)
  console.log(`    turn:    ${end.error?.code ?? end.kind}`)

  const cuts = run.audit.filter(({ guard, action }) => guard === 'breaker' && action !== 'pass').length
  const stopped = tasks.filter(({ cap, tokens, wasCancelled }) => cap === OUTPUT_CAP && wasCancelled && tokens < cap).length
  if (stopped !== cuts) throw new Error(`The breaker cut ${cuts} attempts, and the server stopped ${stopped}.`)
  return cuts
}

for (const slots of [1, 2]) {
  console.log(`\nSlots: ${slots}`)
  const llama = await startLlama(process.argv.slice(2), slots)
  let cuts = 0
  for (const task of TASKS) cuts += await play(llama, task)
  await llama.close()
  if (cuts === 0) throw new Error('Nothing was cut, so these runs show nothing.')
}
