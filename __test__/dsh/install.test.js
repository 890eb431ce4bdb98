// The three ways to install, through the real `dsh plugin add`, and the user's own config.
import assert from 'node:assert/strict'
import { execFileSync, spawnSync } from 'node:child_process'
import { cpSync, existsSync, readFileSync } from 'node:fs'
import { delimiter, join, resolve } from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { ROOT } from '../../scripts/lib/run.js'
import { decisionsOf, Dsh, scratchFolder, tarball, TOOL_PATH, write } from '../../testkit/dsh.js'

const SILENT_THEN_HELLO = [{ reasoning: 'The user greets me, so a short greeting in return is all that is needed.' }, 'Hello.']

async function dumpConfig(dsh) {
  const { code, stdout, stderr } = await dsh.command(['--profile', dsh.profile, '--dump-config']).exit
  assert.equal(code, 0, stderr)
  return stdout
}

async function assertGuarded(dsh, env) {
  assert.equal((await dumpConfig(dsh)).match(/- id: backstop\s+name: dsh-backstop/g)?.length, 1)
  const run = await dsh.run('Hi.', { agent: SILENT_THEN_HELLO, env })
  assert.deepEqual([run.code, run.stdout, run.warnings, decisionsOf(run)], [0, 'Hello.\n', [], ['rescue steer']])
}

/** A repository of the files as they are now, committed or not, and nothing built. */
function scratchRepository() {
  const folder = scratchFolder()
  const git = (cwd, ...args) => execFileSync('git', args, { cwd, encoding: 'utf8', stdio: 'pipe' })
  for (const file of git(ROOT, 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0')) {
    if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(folder, file))
  }
  git(folder, 'init')
  git(folder, 'add', '.')
  git(folder, '-c', 'user.name=test', '-c', 'user.email=test@example.invalid', '-c', 'commit.gpgsign=false', 'commit', '-m', 'Snapshot')
  return folder
}

test('the tarball installs with no Rust on the PATH and no build approval', async () => {
  const hasRust = folder => ['cargo', 'cargo.exe', 'rustc', 'rustc.exe'].some(name => existsSync(join(folder, name)))
  const env = { PATH: [TOOL_PATH, ...process.env.PATH.split(delimiter).filter(folder => !hasRust(folder))].join(delimiter) }
  assert.equal(spawnSync('cargo', ['--version'], { env }).error?.code, 'ENOENT')

  const dsh = await new Dsh().plugin(['add', tarball()], env)

  assert.doesNotMatch(readFileSync(join(dsh.profileFolder, 'pnpm-workspace.yaml'), 'utf8'), /allowBuilds/)
  await assertGuarded(dsh, env)
})

const NO_RUST = spawnSync('cargo', ['--version']).error && 'cargo is not on the PATH'

test('a git URL builds and installs with one command', { skip: NO_RUST }, async () => {
  const url = `git+${pathToFileURL(scratchRepository())}`
  // The clone reuses this checkout's compiled dependencies.
  const env = { CARGO_TARGET_DIR: process.env.CARGO_TARGET_DIR ?? join(ROOT, 'target') }

  await assertGuarded(await new Dsh().plugin(['add', `--allow-build=dsh-backstop@${url}`, url], env))
})

test('link: uses a built checkout', { skip: 'WINEHOMEDIR' in process.env && 'Wine has no junctions' }, async () => {
  await assertGuarded(await new Dsh().plugin(['add', `link:${resolve(ROOT)}`]))
})

async function withUserPatch(config) {
  const dsh = await Dsh.withBackstop()
  write(join(dsh.profileFolder, 'cordis.patch.yml'), `- id: backstop\n  config:\n    ${config}\n`)
  return dsh
}

test("the user's cordis.patch.yml overrides one key and leaves the other defaults", async () => {
  const dsh = await withUserPatch('rescue: { steerText: Speak up. }')
  const run = await dsh.run('Hi.', { agent: SILENT_THEN_HELLO })

  assert.match(await dumpConfig(dsh), /steerText: Speak up\./)
  assert.equal(run.requests.agent[1].last, 'Speak up.')
  assert.deepEqual([run.stdout.trim(), run.audit.map(({ guard, dryRun }) => [guard, dryRun])], ['Hello.', [['rescue', false]]])
})
