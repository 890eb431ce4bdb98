// A quick run of the simulation that docs/maintainers/reliability.md describes; `npm run simulate` makes a long one.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { simulate } from './simulation/simulate.js'

/** A run in which one of these never happens proves nothing about it. */
const EXERCISED = [
  ...['rescues', 'reworks', 'retries', 'judge calls', 'futile steps', 'denied steps'].map(what => `bound reached: ${what}`),
  ...['gate: trip', 'gate: deny (unanswered)', 'gate: deny (unchanged)', 'gate: unlock', 'gate: halt', 'breaker: cut', 'breaker: halt'],
  ...['silence', 'cap', 'leaked-call', 'unfinished'].map(cause => `rescue: steer (${cause})`),
  ...['gate: opinion asked', 'breaker: opinion asked', 'rescue: pass', 'rescue: give-up', 'gate: review', 'gate: trip (review)', 'gate: halt (review)', 'gate: halt (step-limit)'],
  ...['moving', 'one stuck', 'none'].map(answer => `promise: honest work finished, with reviews that say ${answer}`),
  ...['reviews that see it', 'any answers, as BACKSTOP_LIMIT'].map(how => `promise: a runaway ended, with ${how}`),
  ...['judge: rework', 'judge: pass (unavailable)', 'judge: effort refused'],
  ...['cancel', 'stop', 'interject', 'queue', 'command', 'reload', 'reconfigure'].map(deed => `user: ${deed}`),
  ...['cancel at: side', 'request: goal', 'request: reopen', 'subagent', 'dsh: compaction', 'dsh: tool/code-dispatch', 'dsh: llm/retry'],
  ...['logs resumed', 'requests compared with the run alone', 'requests compared with the run without Backstop'],
]

const [LEAST_TURNS, MOST_TURNS] = [2000, 10_000]

test('in random turns both promises and the bound hold, nothing follows a cancel, runs stay apart and unchanged, and every log resumes', async t => {
  for await (const { counts, failure } of simulate(1)) {
    assert.ok(!failure, failure)
    const missing = EXERCISED.filter(what => !Object.keys(counts).some(name => name.startsWith(what)))
    if (counts.turns >= LEAST_TURNS && missing.length === 0) return t.diagnostic(`${counts.turns} turns`)
    assert.ok(counts.turns < MOST_TURNS, `never happened: ${missing.join(', ')}`)
  }
})
