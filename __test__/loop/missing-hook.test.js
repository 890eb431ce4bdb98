// Turns in which a hook rightly does not fire. None of them may warn that it is missing.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { NEEDS_0_1 } from '../../testkit/host.js'
import { bash, calls, start, until } from '../../testkit/loop.js'

const FIRST = { prepend: true }
const LIST = calls(bash('ls'))

/** Plays a host's very first turns, and gives the warnings of a missing hook. */
async function warningsOf(t, options, play = run => run.say('List the files.')) {
  const printed = t.mock.method(console, 'error', () => {})
  await play(await start(t, options))
  return printed.mock.calls.map(({ arguments: [line] }) => line).filter(line => line.includes('never called'))
}

/** Plays a turn after another plugin has put a listener ahead of Backstop's. */
const behind = (hook, listener) => run => {
  run.ctx.on(hook, listener, FIRST)
  return run.say('List the files.')
}

const QUIET = {
  'a turn without tools': [{}],
  'a request that fails': [{ agent: [{ status: 401 }] }],
  'a loop that the breaker ends': [{ agent: [{ loop: 'Round and round we go. ' }] }],
  'a call of a tool that does not exist': [{ agent: [calls(['no_such_tool', {}]), 'Done.'] }],
  'a call that another plugin denies first': [{ agent: [LIST, 'Done.'] }, behind('tools/pre-execute', async () => ({ kind: 'deny', reason: 'No.' }))],
  'a turn that another plugin rejects first': [{}, behind('agent/pre-step', async () => ({ kind: 'reject' }))],
  'a turn that another plugin empties first': [{}, behind('agent/pre-step', async () => ({ kind: 'enter', messages: [] }))],
  "a turn whose end another plugin keeps to itself": [{ plugins: [ctx => void ctx.on('agent/turn-stopping', () => true)] }],
  'a turn that the user stops': [
    { agent: [{ text: 'Half', hang: true }] },
    async run => {
      const turn = run.say('List the files.')
      await until(() => run.requests.agent[0]?.sent)
      run.cancel()
      await turn
    },
  ],
}

for (const [what, [options, play]] of Object.entries(QUIET)) {
  test(`${what} gives no warning`, async t => assert.deepEqual(await warningsOf(t, options, play), []))
}

test('a turn in the middle of which Backstop is loaded gives no warning', async t => {
  let mount
  const agent = async (_, index) => (index === 0 ? LIST : mount().then(() => 'Done.'))
  const play = run => {
    mount = run.mount
    return run.say('List the files.')
  }
  assert.deepEqual(await warningsOf(t, { plugin: false, agent }, play), [])
})

test('a plugin that lets every call run before the gate is asked does give one', async t => {
  const warnings = await warningsOf(t, { agent: [LIST, 'Done.'] }, behind('tools/pre-execute', async () => ({ kind: 'allow' })))
  assert.match(warnings.join(), /^dsh-backstop: switched on, but not working: gate\..*another plugin/)
})

test('where each chunk is an event of the log, the check has stopped listening by the first one', NEEDS_0_1, async t => {
  const listenersDuringStream = async plugin => {
    const run = await start(t, { plugin, agent: [{ text: 'A reply that is still coming.', hang: true }], delta: 4 })
    const turn = run.say('Hi.')
    await until(() => run.requests.agent[0]?.sent > 8)
    const { length } = run.ctx.events._hooks['session/event']
    run.cancel()
    await turn
    return length
  }
  assert.equal(await listenersDuringStream(true), await listenersDuringStream(false))
})
