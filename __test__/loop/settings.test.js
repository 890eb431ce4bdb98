import assert from 'node:assert/strict'
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { bash, calls, isOpinion, LET_PASS, start, until } from '../../testkit/loop.js'
import { message } from '../../testkit/script.js'

const SILENT = { reasoning: 'The log points at a missing linker flag, which the user needs to hear.' }
const NO_JUDGE = { judge: { enabled: false } }

function stderr(t) {
  const { mock } = t.mock.method(console, 'error', () => {})
  return () => mock.calls.map(call => call.arguments[0])
}

for (const [config, expected] of [
  [{ gate: { failureThreshold: 0 } }, /cordis\.patch\.yml: gate\.failureThreshold: must be a whole number, 1 or more, not 0/],
  [{ judge: { timeoutMs: '5s' } }, /judge\.timeoutMs: must be a whole number from 1000 to 120000/],
  [{ rescue: { retries: 1 } }, /rescue\.retries: unknown key; allowed here: .*maxContinuations/],
  [{ language: 'zh-CN', debug: 2 }, /debug: 应为 true 或 false/],
  [{ rescue: { steerText: '\ud83d' } }, /holding judge\.enabled, secondOpinion off/],
]) {
  test(`the static config ${JSON.stringify(config)} is reported once, and the guards run`, async t => {
    const printed = stderr(t)
    const run = await start(t, { agent: [SILENT, 'Done.'], config })
    await run.say('Why is that?')
    assert.deepEqual([run.replies.at(-1), printed().length], ['Done.', 1])
    assert.match(printed()[0], expected)
  })
}

test('a pause that could not be stored outlasts a reload', async t => {
  stderr(t)
  const commands = new Map()
  const run = await start(t, { agent: [SILENT], config: NO_JUDGE, plugins: [ctx => ctx.provide('commands', { register: command => void commands.set(command.name, command) })] })
  mkdirSync(join(run.home, 'backstop'), { recursive: true })
  writeFileSync(join(run.home, 'backstop', 'paused'), '')
  await commands.get('backstop').handler({ agent: run.agent, rawInput: 'off' })
  await run.unmount()
  await run.mount()
  await run.say('Why is that?')
  assert.equal(run.requests.agent.length, 1)
})

test('settings.json applies from the next decision, in the middle of a turn', async t => {
  const agent = (_, index) => {
    if (index === 1) run.writeSettings({ rescue: { steerText: 'Changed.' } })
    return index < 2 ? SILENT : 'Done.'
  }
  const run = await start(t, { agent, config: { ...NO_JUDGE, rescue: { steerText: 'Static.' } } })
  await run.say('Why is that?')
  assert.deepEqual(run.notices.map(({ text }) => text), ['Static.', 'Changed.'])
})

test("an editor's save, in place or by moving the file away first, raises no alarm and never lets the defaults in", async t => {
  const printed = stderr(t)
  const run = await start(t, { agent: [SILENT], config: NO_JUDGE })
  const text = '{ "rescue": { "enabled": false } }'
  run.writeSettings(text)
  for (const begin of [() => writeFileSync(run.settingsFile, ''), () => writeFileSync(run.settingsFile, text.slice(0, 9)), () => rmSync(run.settingsFile)]) {
    begin()
    // Unlike `say`, this does not hold up the editor while the plugin looks at the file.
    run.agent.followup(message('Why is that?'))
    await run.agent.whenIdle()
    run.writeSettings(text)
  }
  assert.deepEqual([printed(), run.ends.length, run.notices], [[], 3, []])
})

test('turning the gate off lifts it at once', async t => {
  const agent = (_, index) => {
    if (index === 2) run.writeSettings({ gate: { enabled: false } })
    return index < 3 ? calls(bash('make')) : 'Done.'
  }
  const run = await start(t, { agent, shell: [{ stderr: 'make: no rule', exitCode: 2 }], config: NO_JUDGE })
  await run.say('Build the site')
  assert.deepEqual([run.notices.length, run.results.at(-1).isError], [1, false])
})

test('a broken settings.json leaves the last good settings, is reported once, and is left alone', async t => {
  const printed = stderr(t)
  const run = await start(t, { agent: [SILENT], config: NO_JUDGE })
  run.writeSettings('\uFEFF{ "rescue": { "maxContinuations": 1 } }\r\n')
  await run.say('Why is that?')
  run.writeSettings('{ "rescue": { "maxContinu')
  await run.say('Why is that?')
  await run.say('Why is that?')
  assert.equal(run.requests.agent.length, 3 * 2)
  assert.equal(printed().length, 1)
  assert.match(printed()[0], /last good settings.*settings\.json.*line 1/)
  assert.equal(readFileSync(run.settingsFile, 'utf8'), '{ "rescue": { "maxContinu')
})

test('static config with one plain meaning loads, and means that', async t => {
  const config = { judge: false, language: 'zh-CN', debug: 'no', gate: { enabled: 'off' }, rescue: { maxContinuations: '3', dryRun: 'false' } }
  const run = await start(t, { agent: [SILENT, SILENT, SILENT, 'Done.'], config })
  await run.say('Why is that?')
  assert.deepEqual([run.replies.at(-1), run.requests.aside], ['Done.', []])
  assert.match(run.notices[0].text, /\p{Script=Han}/u)
})

/** A turn that gets a second opinion, and then the judge's call. */
const COSTLY = {
  agent: (_, index) => (index % 2 ? "Now I'll reapply the patch:" : calls(bash(`touch file${index}`))),
  aside: request => (isOpinion(request) ? LET_PASS : '1:9 2:9 3:9 4:9 5:9'),
}
const OPTED_OUT = '{ "judge": { "enabled": false }, "secondOpinion": false'

for (const [what, versions, said] of [
  ['a mistyped key beside the opt-outs', [`${OPTED_OUT}, "gate": { "stirct": true } }`], /applying every valid key.*did you mean gate\.strict/],
  ['mistyped opt-outs', ['{ "judge": { "enabeld": false }, "secondOpinion": "flase" }'], /holding judge\.enabled, secondOpinion off/],
  ['a file that tore after the opt-outs', [`${OPTED_OUT} }`, '{ "judge": '], /keeping the last good settings/],
  ['a file that never could be parsed', [OPTED_OUT], /making no side call/],
]) {
  test(`with ${what}, a restart makes no side call until the file says otherwise`, async t => {
    const printed = stderr(t)
    const run = await start(t, COSTLY)
    for (const text of versions) run.writeSettings(text)
    await run.unmount()
    await run.mount()
    await run.say('Fix the build')
    assert.deepEqual(run.requests.aside, [])
    assert.match(printed().at(-1), said)

    run.writeSettings({})
    await run.say('Fix the build')
    await until(() => run.requests.aside.length === 2)
  })
}

test('a hand edit in the middle of a turn is noticed with no new turn', async t => {
  const printed = stderr(t)
  const agent = async (_, index) => {
    if (index === 0) writeFileSync(run.settingsFile, '{ "noSuchKey": 1 }')
    await sleep(100)
    return printed().length > 0 ? 'Done.' : calls(bash(`touch file${index}`))
  }
  const run = await start(t, { agent, config: { ...NO_JUDGE, gate: false } })
  run.writeSettings({})
  await run.say('Make some files')
  assert.equal(run.replies.at(-1), 'Done.')
})

test('reloading the plugin leaves no thread and no exit listener behind', { skip: process.platform !== 'linux' }, async t => {
  const nameOf = task => {
    try {
      return readFileSync(`/proc/self/task/${task}/comm`, 'utf8')
    } catch {
      return 'ended meanwhile'
    }
  }
  const threads = () => readdirSync('/proc/self/task').filter(task => nameOf(task).startsWith('backstop')).length
  const run = await start(t, { plugin: false })
  const listeners = process.listenerCount('exit')
  for (let reloads = 0; reloads < 5; reloads++) {
    await run.mount()
    await until(() => threads() > 0)
    await run.unmount()
  }
  await until(() => threads() === 0)
  assert.equal(process.listenerCount('exit'), listeners)
})

test('enabled: false turns every guard off', async t => {
  const run = await start(t, { agent: [{ loop: 'Round and round. ' }], config: { enabled: false } })
  await run.say('Why is that?')
  assert.deepEqual([run.requests.agent.length, run.requests.aside, run.audit()], [1, [], []])
})

for (const auditText of [false, true]) {
  test(`the audit file is private, and holds conversation text only with auditText (${auditText})`, async t => {
    const run = await start(t, {
      agent: [calls(bash('make SECRET')), calls(bash('make SECRET')), 'SECRET reply'],
      aside: ['1:2 2:9 3:9 4:9 5:9\nFIX: Drop the SECRET.'],
      shell: [{ stderr: 'error: SECRET is missing', exitCode: 2 }],
      config: { auditText },
    })
    await run.say('Build the SECRET')
    const [trip, verdict] = await until(() => run.audit().length === 2 && run.audit())
    assert.deepEqual([trip, verdict].map(line => JSON.stringify(line).includes('SECRET')), [auditText, auditText])
    const { time, text: _, ...facts } = trip
    assert.ok(Date.parse(time) > 0)
    assert.deepEqual(facts, { version: 1, session: 'main', turn: 1, step: 2, guard: 'gate', action: 'trip', reason: 'repeat', dryRun: false, model: 'mock', tool: 'bash', count: 2, trips: 1 })
    if (process.platform !== 'win32') assert.equal(statSync(run.auditFile).mode & 0o777, 0o600)
  })
}

test("paths may start at $DSH_HOME, auditFile '' writes none, and debug prints each decision", async t => {
  const printed = stderr(t)
  const moved = await start(t, { agent: [SILENT, 'Done.'], config: { ...NO_JUDGE, auditFile: '$DSH_HOME/logs/a.jsonl' } })
  await moved.say('Why is that?')
  await moved.unmount()
  assert.ok(existsSync(join(moved.home, 'logs', 'a.jsonl')))

  const run = await start(t, { agent: [SILENT, 'Done.'], config: { ...NO_JUDGE, auditFile: '', debug: true } })
  await run.say('Why is that?')
  assert.equal(existsSync(join(run.home, 'backstop')), false)
  assert.equal(printed().length, 1)
  assert.match(printed()[0], /"guard":"rescue"/)
})

test('an opt-out holds while settings.json is a link into a folder that has gone', { skip: process.platform === 'win32' }, async t => {
  t.mock.method(console, 'error', () => {})
  const run = await start(t)
  const drive = join(run.home, 'drive')
  for (const folder of [drive, dirname(run.settingsFile)]) mkdirSync(folder, { recursive: true })
  symlinkSync(join(drive, 'settings.json'), run.settingsFile)
  writeFileSync(run.settingsFile, JSON.stringify({ judge: { enabled: false } }))
  await run.say('Say hi to me')
  rmSync(drive, { recursive: true })
  await run.say('Say hello to me')
  await run.unmount()
  await run.mount({ judge: { dryRun: false } })
  await run.say('Say hello again')
  assert.deepEqual(run.requests.aside, [])
})

test("a mistyped rescue.enabled holds off the rescue's side calls", async t => {
  t.mock.method(console, 'error', () => {})
  const run = await start(t, { agent: [calls(bash('make')), "Now I'll reapply the patch:"], config: { judge: { enabled: false } } })
  run.writeSettings({ rescue: { enabeld: false } })
  await run.say('Fix the build')
  assert.deepEqual(run.requests.aside, [])
})
