// The commands that make a release, in a copy of the repository.
import assert from 'node:assert/strict'
import { execFileSync, spawnSync } from 'node:child_process'
import { cpSync, existsSync, readdirSync, readFileSync, truncateSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { ROOT } from '../../scripts/lib/run.js'
import { scratchFolder, write } from '../../testkit/dsh.js'

const { version, napi } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'))
const linesOf = (program, args, cwd) => execFileSync(program, args, { cwd, encoding: 'utf8' }).split(/\r?\n/).filter(Boolean)

/** The files that git does not ignore, as they are now, committed in a new repository. */
function copyOfRepository() {
  const folder = scratchFolder()
  const git = (...args) => linesOf('git', args, folder)
  const files = linesOf('git', ['ls-files', '--cached', '--others', '--exclude-standard'], ROOT)
  for (const file of files.filter(name => existsSync(join(ROOT, name)))) cpSync(join(ROOT, file), join(folder, file))
  write(join(folder, 'CHANGELOG.md'), `# Changelog\n\n## Unreleased\n\n- New.\n\n## ${version}\n\n- Old.\n`)
  git('init', '--quiet')
  for (const setting of ['user.name test', 'user.email test@example.invalid', 'commit.gpgSign false', 'tag.gpgSign false']) git('config', ...setting.split(' '))
  git('add', '.')
  git('commit', '--quiet', '--message', 'Copy')
  const npm = line => spawnSync(`npm ${line}`, { cwd: folder, encoding: 'utf8', shell: true })
  return { folder, git, npm, read: file => readFileSync(join(folder, file), 'utf8') }
}

test('npm version sets the version in every file that names it, and tags one commit', () => {
  const { folder, git, npm, read } = copyOfRepository()
  assert.equal(npm('version 97.8.9-rc.1').status, 0)
  assert.match(read('CHANGELOG.md'), /^## Unreleased$/m)

  assert.equal(npm('version 97.8.9').status, 0)
  assert.deepEqual([git('status', '--porcelain'), git('tag', '--points-at', 'HEAD')], [[], ['v97.8.9']])
  assert.equal(read('CHANGELOG.md'), `# Changelog\n\n## 97.8.9\n\n- New.\n\n## ${version}\n\n- Old.\n`)
  assert.deepEqual(git('grep', '--files-with-matches', '--fixed-strings', '97.8.9-rc.1'), ['__test__/dsh/release.test.js'])

  // Another package in a lock file may have the same version by chance.
  const old = `(^version = "|"version": "|dsh-backstop-)${version.replaceAll('.', '\\.')}`
  assert.deepEqual(git('grep', '--files-with-matches', '-E', '-e', old, '-e', '^## 97.8.9', '--', ':!*.lock', ':!*-lock.json'), ['CHANGELOG.md'])
  assert.equal(JSON.parse(read('package-lock.json')).version, '97.8.9')
  assert.match(linesOf('cargo', ['pkgid', '--offline', 'dsh-backstop'], folder)[0], /[#@]97\.8\.9$/)
})

test('npm run assemble packs one binary for each target, and refuses a missing one or too much', () => {
  const { folder, npm, read } = copyOfRepository()
  const binaries = readdirSync(join(folder, 'npm')).map(platform => `native/${JSON.parse(read(`npm/${platform}/package.json`)).main}`)
  const [last, ...others] = binaries
  for (const binary of others) write(join(folder, binary), binary)
  const lacking = npm('run assemble')
  assert.equal(lacking.status, 1)
  assert.match(lacking.stderr, /native\/ lacks: backstop\.darwin-arm64\.node$/m)

  write(join(folder, last), last)
  assert.equal(npm('run assemble').status, 0)
  const packed = linesOf('tar', ['-tzf', `release/dsh-backstop-${version}.tgz`], folder).filter(file => file.endsWith('.node'))
  assert.deepEqual(packed.sort(), binaries.map(binary => `package/${binary}`))
  assert.equal(packed.length, napi.targets.length)

  truncateSync(join(folder, last), 64 * 2 ** 20)
  const large = npm('run assemble')
  assert.equal(large.status, 1)
  assert.match(large.stderr, /plugin market/)
})

test('the workflow builds and tests every target', () => {
  const jobs = readFileSync(join(ROOT, '.github', 'workflows', 'ci.yml'), 'utf8').split(/^ {2}(?=\w+:$)/m)
  for (const name of ['build', 'test']) {
    const targets = jobs.find(job => job.startsWith(`${name}:`)).match(/(?<=\{ target: )[\w-]+/g)
    assert.deepEqual(targets, napi.targets, name)
  }
})
