// dsh reloads the plugin whenever its config changes, and the user can switch it off and on.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { answers } from '../../testkit/agents.js'
import { IS_0_1 } from '../../testkit/host.js'
import { bash, calls, start } from '../../testkit/loop.js'

const GOAL = { kind: 'goal' }
const SILENT = { reasoning: 'The log points at a missing linker flag, which the user needs to hear.' }
const make = calls(bash('make'))
const shell = [{ stderr: 'make: *** No rule to make target', exitCode: 2 }]
const config = { judge: { enabled: false } }

const isDenied = ({ text }) => text.includes('Backstop')

async function reload(run, next = config) {
  await run.unmount()
  await run.mount(next)
}

/** Reloads just before the model gives the reply of `script` at `index`. */
async function startReloading(t, index, script, options) {
  const agent = async (_request, at) => {
    if (at === index) await reload(run)
    return script[Math.min(at, script.length - 1)]
  }
  const run = await start(t, { config, agent, ...options })
  return run
}

test('a gate that waits for its answers is still shut after two reloads, and the new load records the denial', async t => {
  const run = await start(t, { config, shell, agent: [make, make, 'I am stuck.', calls(bash('touch a')), 'Done.'] })
  await run.say('Build the site')
  await reload(run)
  await reload(run)
  await run.say('Round', GOAL)
  assert.ok(isDenied(run.results.at(-1)))
  assert.deepEqual(run.audit().map(line => line.action), ['trip', 'deny'])
})

test('a reload that switches the gate off lifts it', async t => {
  const run = await start(t, { config, shell, agent: [make, make, 'I am stuck.', make, 'Done.'] })
  await run.say('Build the site')
  await reload(run, { ...config, gate: { enabled: false } })
  await run.say('Round', GOAL)
  assert.ok(!run.results.some(isDenied))
})

test('a request that came while the plugin was off leaves no old gate behind', async t => {
  const run = await start(t, { config, shell, agent: [make, make, 'I am stuck.', 'Fine.', calls(bash('ninja')), 'Done.'] })
  await run.say('Build the site')
  await run.unmount()
  await run.say('Use ninja instead')
  await run.mount()
  await run.say('Round', GOAL)
  assert.ok(!run.results.some(isDenied))
})

test('answers that are given during a reload are not asked for again', async t => {
  const script = [make, make, { text: answers(0), calls: [bash('touch a')] }, calls(bash('touch b')), 'Done.']
  const run = await startReloading(t, 2, script, { shell: [...shell, ...shell, ''] })
  await run.say('Build the site')
  assert.deepEqual([run.results.some(isDenied), run.replies.at(-1)], [false, 'Done.'])
})

test('a reload in the middle of a turn renews no budget', async t => {
  const script = [SILENT, calls(bash('ls')), SILENT]
  const [run, twin] = [await startReloading(t, 1, script), await start(t, { config, agent: script })]
  for (const each of [run, twin]) await each.say('Build the site')
  assert.ok(twin.notices.length > 1)
  assert.equal(run.notices.length, twin.notices.length)
})

test('a load in the middle of a turn warns of no missing hook or log', async t => {
  const printed = t.mock.method(console, 'error', () => {})
  const run = await startReloading(t, 1, [calls(bash('ls')), 'Done.', 'Hello.'])
  for (const request of ['Build the site', 'Say hello']) await run.say(request)
  assert.deepEqual([run.replies.at(-1), printed.mock.calls.map(call => call.arguments)], ['Hello.', []])
})

for (const way of ['unmount', 'restart']) {
  test(`the plugin reports no fault and the turn completes, in whichever instant its ${way} begins`, async t => {
    const { mock } = t.mock.method(console, 'error', () => {})
    for (const moment of ['agent/pre-step', IS_0_1 ? 'assistant/chunk' : 'assistant/message', 'agent/turn-stopping']) {
      for (let jobs = 0; jobs < 10; jobs++) {
        const run = await start(t, { config, agent: [SILENT, 'Done.'] })
        let gone
        const goSoon = async () => {
          for (let job = 0; job < jobs; job++) await null
          await run[way]()
        }
        const reach = () => void (gone ??= goSoon())
        if (moment.startsWith('agent/')) run.ctx.on(moment, (_, next) => (reach(), next?.()), { prepend: true })
        else run.ctx.on('session/event', (_, { type }) => type === moment && reach(), { prepend: true })
        await run.say('Why is that?')
        assert.ok(gone)
        await gone
        assert.deepEqual([mock.calls.map(call => call.arguments), run.ends], [[], [{ kind: 'completed' }]], `${jobs} promise jobs after ${moment}`)
      }
    }
  })
}
