// What a person does that no step shows: setting a goal, and taking time over an approval.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { importDsh } from '../../testkit/host.js'
import { bash, calls, start } from '../../testkit/loop.js'

const endOf = run => run.ends.map(({ kind, error }) => error?.code ?? kind).at(-1)
const sixCalls = (_, index) => (index < 6 ? calls(bash(`./part ${index}`)) : 'Done.')

for (const [operation, by, end] of [
  ['create', 'a person', 'completed'],
  ['edit', 'a person', 'completed'],
  ['resume', 'a person', 'completed'],
  ['pause', 'a person', 'BACKSTOP_LIMIT'],
  ['create', 'the agent', 'BACKSTOP_LIMIT'],
  ['edit', 'the agent', 'BACKSTOP_LIMIT'],
  ['resume', 'the agent', 'BACKSTOP_LIMIT'],
]) {
  test(`when ${by} does "${operation}" to a goal, the count ${end === 'completed' ? 'begins again' : 'goes on'}`, async t => {
    const { promise: isReached, resolve: reach } = Promise.withResolvers()
    const change = () => run.ctx.emit('goal/changed', { agent: run.agent, change: { operation } })
    // What follows a promise made here is outside the agent's work, as a command is.
    const byPerson = isReached.then(() => by === 'a person' && change())
    const tool = async ({ command }) => {
      if (command === './part 3') await (by === 'a person' ? (reach(), byPerson) : change())
      return `ran ${command}`
    }
    const run = await start(t, { agent: sixCalls, tools: { bash: tool }, config: { limits: { steps: 5 } } })
    await run.say('Work through the parts.')
    assert.equal(endOf(run), end)
  })
}

test('the time that an approval takes does not count, and the time that a tool takes does', async t => {
  const approvals = (await importDsh('dsh-user-approval')).default
  const wait = () => sleep(3100, 'allowed-once')
  const play = async tool => {
    const bashTool = (_, exec) => tool(run.ctx, exec)
    const run = await start(t, { agent: [calls(bash('./deploy')), 'Done.'], plugins: [approvals], tools: { bash: bashTool }, config: { limits: { minutes: 0.05 } } })
    run.ctx.on('approval/request', wait)
    await run.say('Deploy it.')
    return [run.results[0].text, endOf(run)]
  }
  const ask = (ctx, { agent }) => ctx.approval.request({ agent, toolName: 'bash' })
  assert.deepEqual(await Promise.all([play(ask), play(wait)]), [['allowed-once', 'completed'], ['allowed-once', 'BACKSTOP_LIMIT']])
})
