// Limits and halts in the whole dsh, as someone who was away finds them.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { answers, isLastWord, LAST_WORD } from '../../testkit/agents.js'
import { Dsh, shell } from '../../testkit/dsh.js'
import { IS_0_1, NEEDS_0_2 } from '../../testkit/host.js'
import { calls, STEP_IN } from '../../testkit/script.js'
import { until } from '../../testkit/until.js'
import { startWeb } from '../../testkit/web.js'

const codes = ({ ends }) => ends.map(({ kind, error }) => error?.code ?? kind)
const counting = (request, index) => (isLastWord(request) ? LAST_WORD : calls(shell(`echo ${index}`)))
const delegate = prompt => ['subagent', { description: 'Build', prompt, ...(IS_0_1 && { run_in_background: false }) }]
const isChild = ({ text }) => !text.includes('Delegate the build.')
const hasJustCalled = ({ last }) => /started subagent/.test(last)

test('a headless run at its limit exits with 1, and says how to carry on in a way that works', async () => {
  const dsh = await Dsh.withBackstop()
  const options = { agent: counting, config: { limits: { steps: 3 } } }
  const run = await dsh.run('Count.', options)
  const { id } = run.session.header
  const [error, summary, ...more] = run.stderr.trimEnd().split('\n')
  assert.deepEqual([run.code, run.stdout.trim(), more], [1, LAST_WORD, []])
  assert.match(error, new RegExp(`BACKSTOP_LIMIT: .*limit of 3 steps.*To carry on, .*${id}`))
  assert.match(summary, new RegExp(`^dsh-backstop: in session ${id}, Backstop ended the turn, as the limit on steps was reached\\.$`))
  assert.deepEqual(run.requests.agent.at(-1).body.tools, run.requests.agent[0].body.tools)
  if (IS_0_1) return

  const again = await dsh.run('continue', { ...options, args: /(--session-id) (\S+) "continue"$/.exec(error).slice(1) })
  assert.deepEqual([again.requests.agent.length, codes(again.session)], [4, ['BACKSTOP_LIMIT', 'BACKSTOP_LIMIT']])
})

test('a parent that restarts its subagent at each wake-up is halted once, and the run exits with 1', NEEDS_0_2, async () => {
  const agent = async (request, index) => {
    if (isChild(request)) return sleep(200, 'The build is not possible.')
    if (isLastWord(request)) return LAST_WORD
    // Two at a time, so that one is still at work when the parent is halted.
    return hasJustCalled(request) ? 'Waiting for them.' : { text: answers(index), ...calls(delegate(`Build it, try ${index}a`), delegate(`Build it, try ${index}b`)) }
  }
  const dsh = await Dsh.withBackstop()
  const run = await dsh.run('Delegate the build.', { agent, aside: [STEP_IN], config: { gate: { reviewSteps: 4 }, judge: { enabled: false } } })

  const halts = run.audit.filter(({ action }) => action === 'halt')
  assert.deepEqual([run.code, halts.length], [1, 1])
  assert.match(run.stderr, /BACKSTOP_STUCK: .*It brings the request no closer/)
  const { events } = run.session
  const afterHalt = events.slice(events.findIndex(({ type, data }) => type === 'turn/end' && data.reason.error))
  assert.ok(!afterHalt.some(({ type }) => type === 'assistant/message'))
})

test('a wake-up after a halt is kept, and fails the run with the same reason', NEEDS_0_2, async () => {
  const { promise: isHalted, resolve } = Promise.withResolvers()
  const agent = (request, index) => {
    if (isChild(request)) return isHalted.then(() => sleep(1500, 'Built at last.'))
    if (isLastWord(request)) return (resolve(), LAST_WORD)
    return index === 0 ? calls(delegate('Build it.')) : { text: answers(index), ...calls(shell(`echo ${index}`)) }
  }
  const dsh = await Dsh.withBackstop()
  const run = await dsh.run('Delegate the build.', { agent, aside: [STEP_IN], config: { gate: { reviewSteps: 2 }, judge: { enabled: false } } })

  assert.deepEqual([run.code, codes(run.session)], [1, ['BACKSTOP_STUCK', 'BACKSTOP_STUCK']])
  assert.match(JSON.stringify(run.session.dataOf('user/message').at(-1)), /Built at last/)
  assert.match(run.stderr, /two reviews in a row/)
})

test("a halted subagent's reason reaches its parent, and the run's last line", async () => {
  const agent = request => {
    if (isChild(request)) return calls(shell('node missing.cjs'))
    if (!request.messages.some(({ role }) => role === 'assistant')) return calls(delegate('Build it.'))
    return hasJustCalled(request) ? 'Waiting for it.' : 'Finished.'
  }
  const dsh = await Dsh.withBackstop()
  const run = await dsh.run('Delegate the build.', { agent })

  const [parent, child] = run.sessions
  const told = new RegExp(`Subagent ${child.header.id} did not finish.*without answering the gate's questions`)
  assert.match(run.requests.agent.at(-1).text, told)
  assert.match(run.stderr, new RegExp(`^dsh-backstop: in session ${parent.header.id}, .*${told.source}.*\\n$`))
})

test('a subagent that was halted, carried on and finished is not named as unfinished', NEEDS_0_2, async () => {
  let isSent = false
  const agent = ({ text, messages }) => {
    if (!text.includes('Delegate the build.')) return text.includes('Skip that script.') ? 'Built without it.' : calls(shell('node missing.cjs'))
    if (!messages.some(({ role }) => role === 'assistant')) return calls(['subagent', { description: 'Build', prompt: 'Build it.' }])
    const id = /Subagent (\S+) did not finish/.exec(text)?.[1]
    if (id && !isSent) return (isSent = true), calls(['send_message', { agent_id: id, message: 'Skip that script.' }])
    return text.includes('Built without it.') ? 'It is built.' : 'Waiting for it.'
  }
  const run = await (await Dsh.withBackstop()).run('Delegate the build.', { agent })
  assert.deepEqual([run.code, run.stdout.trim()], [0, 'It is built.'])
  assert.doesNotMatch(run.stderr, /did not finish/)
})

test('a goal that is halted says so, and /goal resume gives as much again', async t => {
  const agent = (request, index) => (isLastWord(request) ? LAST_WORD : `Chapter ${'abcdefghijklmnop'[index]} is written.`)
  const dsh = await Dsh.withBackstop({ profile: 'web' })
  const web = await startWeb(dsh, { agent, config: { limits: { steps: 3 }, judge: { enabled: false } } })
  t.after(web.close)
  const id = await web.converse('Hello.')
  const halts = () => dsh.sessions().flatMap(({ ends }) => ends.filter(({ error }) => error))
  for (const [line, count] of [['/goal Write the book', 1], ['/goal resume', 2]]) {
    await web.command(id, line)
    await until(() => halts().length === count)
    assert.equal(web.requests.agent.length, 1 + 4 * count)
  }
  assert.match(halts()[0].error.message, /The goal has stopped too\. To carry on, send \/goal resume\.$/)
})
