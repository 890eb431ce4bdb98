// Files that are missing, damaged, unwritable or shared.
import assert from 'node:assert/strict'
import { closeSync, existsSync, globSync, openSync, readFileSync, rmSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { RUN_TEST, SHOP } from '../../testkit/scenarios.js'
import { decisionsOf, Dsh, write } from '../../testkit/dsh.js'
import { readAudit } from '../../testkit/record.js'
import { calls, read } from '../../testkit/script.js'
import { NO_SLOW_DISK, SLOW_FOLDER, slowDiskEnv } from '../../testkit/slow-disk.js'

const SILENT = { reasoning: 'The log points at a missing linker flag, which the user needs to hear.' }
const RESCUED = { agent: [SILENT, 'Done.'] }

const DAMAGE = {
  missing: () => undefined,
  empty: () => '',
  'some other file': () => '<html>404</html>',
  'cut short': bytes => bytes.subarray(0, 300_000),
}

for (const [how, damage] of Object.entries(DAMAGE)) {
  test(`with an addon that is ${how}, dsh runs unguarded and stderr says what to do`, async () => {
    const dsh = await Dsh.withBackstop()
    const native = join(dsh.profileFolder, 'node_modules', 'dsh-backstop', 'native')
    for (const file of globSync('*.node', { cwd: native }).map(name => join(native, name))) {
      const left = damage(readFileSync(file))
      rmSync(file)
      if (left !== undefined) write(file, left)
    }
    const run = await dsh.run('Hello', { agent: ['Hi.'] })

    assert.deepEqual([run.code, run.stdout.trim(), run.warnings.length], [0, 'Hi.', 1])
    assert.match(run.stderr, /no guard is running.*dsh plugin add/)
    assert.equal(/no binary was found/.test(run.stderr), how === 'missing')
  })
}

for (const [where, auditFile, cause] of [
  ['under a file', 'blocker/audit.jsonl', /os error/],
  ['that is a folder', '.', /os error/],
  ['on a full disk', '/dev/full', /No space left/],
]) {
  test(`an audit path ${where} is reported once, and the guards keep working`, { skip: auditFile === '/dev/full' && !existsSync(auditFile) }, async () => {
    const dsh = await Dsh.withBackstop()
    write(join(dsh.home, 'blocker'), '')
    const run = await dsh.run('Why?', { agent: [SILENT, SILENT, 'Done.'], config: { auditFile } })

    assert.deepEqual([run.code, run.stdout.trim(), run.session.notices.length, run.warnings.length], [0, 'Done.', 2, 1])
    assert.match(run.stderr, /the guards keep working, but decisions cannot be written/)
    assert.match(run.stderr, cause)
  })
}

test('a line outlasts its dsh while another program keeps the audit file to itself', { skip: process.platform !== 'win32' }, async () => {
  const UV_FS_O_EXLOCK = 0x1000_0000
  const dsh = await Dsh.withBackstop()
  write(dsh.auditFile, '')
  const held = openSync(dsh.auditFile, UV_FS_O_EXLOCK)
  // A run ends by reading the audit file, which would be refused too.
  dsh.audit = () => []
  const first = await dsh.run('Why?', RESCUED).finally(() => closeSync(held))
  assert.deepEqual([first.code, first.warnings, readAudit(dsh.auditFile)], [0, [], []])

  const { sessions } = await dsh.run('Why?', RESCUED)
  assert.deepEqual(readAudit(dsh.auditFile).map(({ session }) => session), sessions.map(({ header }) => header.id))
})

const SETTINGS = '{\r\n  "rescue": { "steerText": "请继续。" }\r\n}\r\n'

for (const encoding of ['utf8', 'utf16le']) {
  test(`settings that Notepad saved as ${encoding}, with a BOM and CRLF, apply`, async () => {
    const dsh = await Dsh.withBackstop()
    write(dsh.settingsFile, Buffer.from(`\ufeff${SETTINGS}`, encoding))
    const run = await dsh.run('Why?', RESCUED)

    assert.deepEqual([run.code, run.warnings, run.requests.agent[1].last], [0, [], '请继续。'])
  })
}

test('a settings file that tears in the middle of a turn leaves the last good settings, and is left alone', async () => {
  const dsh = await Dsh.withBackstop()
  const torn = Buffer.from(SETTINGS).subarray(0, 35)
  write(dsh.settingsFile, SETTINGS)
  const agent = (_, index) => {
    if (index === 0) write(dsh.settingsFile, torn)
    return RESCUED.agent[index]
  }
  const run = await dsh.run('Why?', { agent })

  assert.deepEqual([run.code, run.requests.agent[1].last, run.warnings.length], [0, '请继续。', 1])
  assert.match(run.stderr, /keeping the last good settings.*settings\.json/)
  assert.deepEqual(readFileSync(dsh.settingsFile), torn)
})

test('a settings file that is torn at boot leaves the static config in force, with no side call', async () => {
  const dsh = await Dsh.withBackstop()
  write(dsh.settingsFile, '{ "rescue": { "enabled": fal')
  const run = await dsh.run('Why?', { ...RESCUED, config: { judge: { dryRun: false } } })

  assert.deepEqual([run.code, decisionsOf(run), run.requests.aside, run.warnings.length], [0, ['rescue steer'], [], 1])
})

test('YAML as people type it boots dsh, and means what it says', async () => {
  const dsh = await Dsh.withBackstop()
  const row = ['- id: backstop', '  config:', '    judge: off', '    debug: no', '    language: zh-CN', '    rescue: { maxContinuations: "3" }']
  write(join(dsh.profileFolder, 'cordis.patch.yml'), row.join('\n'))
  const run = await dsh.run('Why?', { agent: [SILENT, SILENT, SILENT, 'Done.'] })

  assert.deepEqual([run.code, run.warnings, run.stdout.trim(), run.requests.aside], [0, [], 'Done.', []])
  assert.match(run.requests.agent[1].last, /\p{Script=Han}/u)
})

test('on a slow disk, a one-shot run writes its last audit line before it exits', { skip: NO_SLOW_DISK }, async () => {
  const dsh = await Dsh.withBackstop()
  const auditFile = join(dsh.home, SLOW_FOLDER, 'audit.jsonl')
  const run = await dsh.run('Why?', { agent: [SILENT, SILENT, 'Done.'], config: { auditFile, judge: { dryRun: false } }, env: slowDiskEnv() })

  assert.deepEqual([run.code, run.warnings, readAudit(auditFile).map(({ guard }) => guard)], [0, [], ['rescue', 'rescue', 'judge']])
})

test('two dsh processes in one home lose no audit line while the file rotates, after a torn last line', async () => {
  const [FILE_BYTES, DENIALS] = [8 << 20, 150]
  const dsh = await Dsh.withBackstop({ files: SHOP })
  await dsh.run('Hello')
  const filler = `${JSON.stringify({ action: 'pass', padding: '.'.repeat(1000) })}\n`
  write(dsh.auditFile, `${filler.repeat((FILE_BYTES - 20_000) / filler.length)}{"torn`)

  // Both wait at the shut gate, and then write a line for each denied call at the same time.
  const { promise: together, resolve } = Promise.withResolvers()
  let waiting = 0
  const agent = async ({ text }) => {
    if (text.includes('Backstop denied')) return 'Done.'
    if (!text.includes('ruled_out')) return calls(RUN_TEST)
    if (++waiting === 2) resolve()
    await together
    return calls(read('price.cjs'), ...Array(DENIALS).fill(RUN_TEST))
  }
  // The breaker would cut so many equal calls.
  const options = { agent, config: { breaker: false } }
  // The harness reads the live file when a run ends, by which time the torn line has rotated away.
  const runs = await Promise.all([dsh.run('One', options), dsh.run('Two', options)])

  assert.deepEqual(runs.map(({ code, warnings }) => [code, warnings]), [[0, []], [0, []]])
  assert.deepEqual(globSync('audit.jsonl.[0-9]*', { cwd: dirname(dsh.auditFile) }), ['audit.jsonl.1'])
  const archive = `${dsh.auditFile}.1`
  assert.ok(statSync(archive).size <= FILE_BYTES + 1000)
  const afterTear = readFileSync(archive, 'utf8').split('{"torn\n')[1].split('\n').filter(Boolean).map(line => JSON.parse(line))
  const denials = Object.groupBy([...afterTear, ...readAudit(dsh.auditFile)].filter(({ action }) => action === 'deny'), ({ session }) => session)
  assert.deepEqual(Object.values(denials).map(({ length }) => length), [DENIALS, DENIALS])
})

test('a one-shot run lets a slow listener of backstop/decision finish', async () => {
  const notifier = `
    import { setTimeout as sleep } from 'node:timers/promises'
    export function apply(ctx) {
      ctx.on('backstop/decision', async ({ action }) => console.error(await sleep(1000, action)))
    }`
  const dsh = await Dsh.withBackstop({ files: { 'notifier.mjs': notifier } })
  const patch = [{ insert: [{ id: 'notifier', name: pathToFileURL(join(dsh.workspace, 'notifier.mjs')).href }] }]
  const run = await dsh.run('Why?', { ...RESCUED, patch })

  assert.deepEqual([run.code, run.warnings], [0, ['steer']])
})
