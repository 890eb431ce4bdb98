// Real Rust panics, in each export in turn.
import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { test } from 'node:test'
import { ANSWERS, RUN_TEST, SHOP } from '../../testkit/scenarios.js'
import { buildDrill } from '../../testkit/drill.js'
import { Dsh, scratchFolder, shell } from '../../testkit/dsh.js'
import { start } from '../../testkit/loop.js'
import { bash, calls } from '../../testkit/script.js'

const { path, guarded } = buildDrill('panic')
const orders = join(scratchFolder(), 'orders')
// dsh's processes inherit both.
Object.assign(process.env, { NAPI_RS_NATIVE_LIBRARY_PATH: path, BACKSTOP_DRILL: orders, RUST_BACKTRACE: '0' })

test('every export of the addon catches panics', () => {
  const { liveBytes: _, ...addon } = createRequire(import.meta.url)(path)
  const unguarded = Object.entries(addon).flatMap(([name, value]) => {
    const members = [value.prototype ?? {}, value].flatMap(holder => Object.getOwnPropertyNames(holder))
    const methods = members.filter(member => !['constructor', 'length', 'name', 'prototype', 'arguments', 'caller'].includes(member))
    const isCovered = guarded.includes(name) || guarded.includes(`${name}.constructor`) || isMadeOnlyByRust(value)
    return [...(isCovered ? [] : [name]), ...methods.map(method => `${name}.${method}`).filter(method => !guarded.includes(method))]
  })
  assert.deepEqual(unguarded, [])
})

function isMadeOnlyByRust(Class) {
  try {
    return !new Class()
  } catch ({ message }) {
    return message.includes('no `constructor`')
  }
}

test('whichever export panics, dsh finishes the work and stderr names the fault', async t => {
  const play = async order => {
    writeFileSync(orders, order)
    const dsh = await Dsh.withBackstop({ files: SHOP })
    const stuck = Array(4).fill(calls(RUN_TEST))
    return dsh.run('Make test.cjs pass.', { agent: [...stuck, { text: ANSWERS, calls: [shell('echo acted')] }, 'Done.'], config: { judge: { enabled: true } } })
  }
  const reached = new Set(Array.from((await play('trace')).stderr.matchAll(/^entered (.*)/gm), ([, name]) => name))
  for (const name of ['Conversation.delta', 'Conversation.screen', 'SideCall.read']) assert.ok(reached.has(name), name)

  for (const name of reached) {
    await t.test(name, async () => {
      const run = await play(name)
      assert.deepEqual([run.code, run.stdout.trim(), run.session.results.at(-1).text.trim()], [0, 'Done.', 'acted'])
      assert.equal(run.stderr.match(/^dsh-backstop: .*internal fault.*drill in/gm)?.length, 1, run.stderr)
    })
  }
})

for (const name of guarded.filter(name => name.startsWith('Conversation.'))) {
  test(`a panic in ${name} while the gate is shut blocks no tool, and the guards return once it is over`, async t => {
    t.mock.method(console, 'error', () => {})
    writeFileSync(orders, '')
    const make = calls(bash('make'))
    const script = [make, make, { text: ANSWERS, calls: [bash('echo acted')] }, 'Done.', make, make, 'Still stuck.']
    const run = await start(t, {
      agent: (_, index) => {
        if (index === 2) writeFileSync(orders, name)
        return script[index]
      },
      shell: command => (command === 'make' ? { stderr: 'make: *** No rule to make target', exitCode: 2 } : 'acted'),
    })
    await run.say('Build the site')
    assert.deepEqual([run.notices.length, run.results.at(-1).text], [1, 'acted'])

    writeFileSync(orders, '')
    await run.say('Try again')
    assert.deepEqual([run.notices.length, run.ends], [2, [{ kind: 'completed' }, { kind: 'completed' }]])
  })
}
