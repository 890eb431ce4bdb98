// A dsh that has renamed one of the hooks that the guards rely on.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Dsh } from '../../testkit/dsh.js'
import { DSH_VERSION } from '../../testkit/host.js'
import { calls, read } from '../../testkit/script.js'
import { startWeb } from '../../testkit/web.js'

const files = { 'notes.txt': 'Buy milk.' }
const READING = [calls(read('notes.txt')), calls(read('notes.txt')), 'It says to buy milk.']

const RENAMER = new URL('../../testkit/renamed-hook.js', import.meta.url)
const renaming = hook => ({ RENAMED_HOOK: hook, NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ''} --import=${RENAMER}` })
const warningsIn = stderr => stderr.split('\n').filter(line => line.includes('never called'))

for (const [hook, guards, agent = READING] of [
  ['agent/pre-step', 'gate, breaker, rescue, judge'],
  ['llm/stream', 'gate, breaker, rescue, judge'],
  ['tools/pre-execute', 'gate'],
  ['tools/result', 'gate, rescue'],
  ['agent/turn-stopping', 'rescue, judge'],
  ['agent/request-error', 'breaker', [{ loop: 'Let me check that once more. ' }]],
]) {
  test(`without ${hook}, stderr names the guards and dsh's version, once`, async () => {
    const run = await (await Dsh.withBackstop({ files })).run('What do my notes say?', { agent, env: renaming(hook) })

    const warnings = warningsIn(run.stderr)
    assert.equal(warnings.length, 1, run.stderr)
    assert.ok(warnings[0].includes(`not working: ${guards}. dsh ${DSH_VERSION} has never called the hook ${hook},`), warnings[0])
    assert.equal(run.code, agent === READING ? 0 : 1)
  })
}

for (const [name, count] of [['session/event', 1], ['turn/start', 1], ['step/start', 1], ['no/such-hook', 0]]) {
  test(`without ${name}, stderr ${count ? 'says' : 'does not say'} that the hooks cannot be checked`, { skip: count > 0 && DSH_VERSION.startsWith('0.1.') }, async () => {
    const run = await (await Dsh.withBackstop({ files })).run('What do my notes say?', { agent: READING, env: renaming(name) })
    assert.equal(run.stderr.split('cannot check that the guards work').length - 1, count, run.stderr)
  })
}

test("the panel has the warning in the page's language, from the first turn that shows it", async t => {
  const dsh = await Dsh.withBackstop({ profile: 'web', files })
  const web = await startWeb(dsh, { agent: ['Hello.', ...READING], env: renaming('tools/pre-execute') })
  t.after(web.close)
  const faults = async language => (await web.panel('settings', {}, language)).value.data.faults

  const id = await web.converse('Hi.')
  assert.deepEqual(await faults('en'), [])

  await web.prompt(id, 'What do my notes say?')
  await web.prompt(id, 'Thank you.')
  assert.deepEqual(warningsIn(web.output.stderr), (await faults('en')).map(fault => `dsh-backstop: ${fault}`))
  assert.match((await faults('zh')).join(), /^已开启但未生效：闸门。.*tools\/pre-execute/)
})
