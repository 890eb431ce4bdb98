// A flaw in the static config, and files of the user's that do not answer, in the whole dsh.
import assert from 'node:assert/strict'
import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { decisionsOf, Dsh, write } from '../../testkit/dsh.js'
import { NO_SLOW_DISK, slowDiskEnv, STALLED_FOLDER } from '../../testkit/slow-disk.js'
import { until } from '../../testkit/until.js'
import { startWeb } from '../../testkit/web.js'

const SILENT = { reasoning: 'The log points at a missing linker flag, which the user needs to hear.' }
const RESCUED = { agent: [SILENT, 'Done.'], aside: ['1:9 2:9 3:9 4:9 5:9'] }

for (const [flaw, typed, complaint] of [
  ['a number out of range', 'breaker: { maxCuts: 11 }', /breaker\.maxCuts.*\b0\b.*\b10\b/],
  ['a wrong type', 'gate: { strict: sometimes }', /gate\.strict.*true/],
  ['an unknown key', 'gate: { failureTreshold: 3 }', /gate\.failureTreshold.*did you mean gate\.failureThreshold/],
  ['a mistyped opt-out', 'judge: { dryRun: false, enabeld: false }', /holding judge\.enabled off.*judge\.enabeld/],
]) {
  test(`with ${flaw} in cordis.patch.yml, the run is guarded by the valid keys and stderr names the flaw`, async () => {
    const dsh = await Dsh.withBackstop()
    write(join(dsh.profileFolder, 'cordis.patch.yml'), ['- id: backstop', '  config:', `    ${typed}`, '    rescue: { steerText: Speak up. }'].join('\n'))
    const run = await dsh.run('Why?', RESCUED)

    assert.deepEqual([run.code, run.stdout.trim(), run.requests.agent[1].last, run.requests.aside], [0, 'Done.', 'Speak up.', []])
    const lines = run.stderr.split('\n').filter(line => line.includes('cordis.patch.yml'))
    assert.equal(lines.length, 1)
    assert.match(lines[0], complaint)
  })
}

test('a setting that is not indented under config is named, and a colon needs no space', async () => {
  const dsh = await Dsh.withBackstop()
  const lines = ['- id: backstop', '  config:', '    rescue: { steerText:Speak up. }', '    judge: { dryRun: false }', '  judge: { enabled: false }']
  write(join(dsh.profileFolder, 'cordis.patch.yml'), lines.join('\n'))
  const run = await dsh.run('Why?', RESCUED)

  assert.deepEqual([run.code, run.requests.agent[1].last, run.requests.aside, run.warnings.length], [0, 'Speak up.', [], 1])
  assert.match(run.warnings[0], /holding judge\.enabled off.*cordis\.patch\.yml: judge: must be indented under config:$/)
})

/** A home with a share, which stops answering at `stall()`. */
async function withShare(options) {
  const dsh = await Dsh.withBackstop(options)
  const flag = join(dsh.workspace, 'stall')
  return {
    dsh,
    share: join(dsh.home, STALLED_FOLDER),
    env: { ...slowDiskEnv(), STALL_WHILE: flag },
    stall: () => write(flag, ''),
    answer: () => rmSync(flag),
  }
}

for (const [file, configOf, said] of [
  ['criteria', path => ({ judge: { dryRun: false, criteriaFile: path } }), /not judging until judge\.criteriaFile .* the disk does not answer/],
  ['settings', path => ({ judge: { dryRun: false }, settingsFile: path }), /making no side call.* the disk does not answer/],
]) {
  test(`a ${file} file that never answers holds up neither the run nor its audit lines`, { skip: NO_SLOW_DISK }, async () => {
    const { dsh, share, env, stall } = await withShare()
    stall()
    const run = await dsh.run('Why?', { ...RESCUED, config: configOf(join(share, 'file')), env })

    assert.deepEqual([run.code, run.stdout.trim(), decisionsOf(run), run.requests.aside], [0, 'Done.', ['rescue steer'], []])
    assert.match(run.stderr, said)
  })
}

test('while the criteria file stalls, the user is told, and saves, pauses and audit lines go on', { skip: NO_SLOW_DISK }, async t => {
  const { dsh, share, env, stall, answer } = await withShare({ profile: 'web' })
  const criteriaFile = join(share, 'rules.md')
  write(criteriaFile, '1. Rhyme\n2. Scan')
  const web = await startWeb(dsh, { ...RESCUED, config: { judge: { criteriaFile } }, env })
  t.after(web.close)
  const settings = async () => (await web.panel('settings')).value.data
  await until(async () => (await settings()).fileCriteria)

  stall()
  await until(async () => (await settings()).faults.some(fault => fault.includes(`does not answer for ${criteriaFile}`)))
  await web.panel('save', { revision: (await settings()).revision, changes: { 'rescue.steerText': 'Speak up.' } })
  const session = await web.converse('Why?')
  await until(() => dsh.audit().some(({ guard }) => guard === 'judge'))
  await web.panel('control', { session, command: 'off' })
  await until(() => existsSync(join(dsh.home, 'backstop', 'paused')))
  assert.equal(web.requests.agent[1].last, 'Speak up.')
  assert.equal(web.output.stderr.match(/does not answer/g).length, 1)

  answer()
  await until(async () => (await settings()).faults.length === 0)
})
