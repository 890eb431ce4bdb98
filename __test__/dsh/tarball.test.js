// What the packed plugin holds, once dsh has installed it.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join, relative, sep } from 'node:path'
import { test } from 'node:test'
import { binOf, ROOT } from '../../scripts/lib/run.js'
import { Dsh, write } from '../../testkit/dsh.js'

const { profileFolder } = await Dsh.withBackstop()
const installed = join(profileFolder, 'node_modules', 'dsh-backstop')
const require = createRequire(join(profileFolder, 'package.json'))
const manifest = require('dsh-backstop/package.json')
const files = readdirSync(installed, { recursive: true, withFileTypes: true })
  .filter(entry => entry.isFile())
  .map(entry => relative(installed, join(entry.parentPath, entry.name)).replaceAll(sep, '/'))

test('it holds no sources, tests, tooling or lock files', () => {
  const needed = /^((LICENSE|README[\w.]*|package\.json|cordis\.patch\.yml|(core|index)\.d\.ts|icon\.svg)|(locale|native|panel\/dist|plugin)\/.*\.(js|cjs|d\.cts|json|node))$/
  assert.deepEqual(files.filter(file => !needed.test(file)), [])
})

test('it holds every file that its manifest names', () => {
  const leaves = value => (typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(leaves))
  const named = leaves([manifest.main, manifest.types, manifest.exports, manifest.bin, manifest.icon, manifest.dsh.bundle.patch])
  assert.deepEqual(named.filter(path => !existsSync(join(installed, path.replace('*', 'en')))), [])
})

test('it needs no dsh package, no platform package and no install script', () => {
  const needs = Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies, ...manifest.peerDependencies })
  assert.deepEqual(needs.filter(name => /dsh|deepseek/.test(name)), [])
  assert.deepEqual(Object.keys(manifest.scripts).filter(name => name.endsWith('install')), [])
  for (const file of files.filter(name => name.startsWith('plugin/'))) {
    assert.doesNotMatch(readFileSync(join(installed, file), 'utf8'), /^(import|export)\b.*'@deepseek-ai\//m, file)
  }
})

test('its title, description, long description and icon are where dsh 0.2 looks for them', () => {
  const [en, zh] = ['en', 'zh'].map(language => require(`dsh-backstop/locale/${language}.json`).meta)
  assert.deepEqual([en.title, zh.title], ['Backstop', 'Backstop'])
  assert.match(en.description, /agent/)
  assert.match(zh.description, /\p{Script=Han}/u)
  assert.deepEqual([en, zh].map(({ detail }) => files.includes(detail) && detail), ['README.md', 'README.zh.md'])
  assert.match(manifest.icon, /^\.\/.*\.svg$/)
  assert.ok(statSync(join(installed, manifest.icon)).size <= 256 * 1024)
})

test('dsh-backstop/core detects a loop from the installed copy', () => {
  // In a process of its own, since Windows cannot delete the home while its addon is loaded.
  const consumer = `
    import { LoopDetector } from 'dsh-backstop/core'
    console.log(Boolean(new LoopDetector('reasoning').push('Let me check that once more. '.repeat(500))))`
  const { stdout, stderr } = spawnSync(process.execPath, ['--input-type=module', '--eval', consumer], { cwd: profileFolder, encoding: 'utf8' })
  assert.deepEqual([stdout, stderr], ['true\n', ''])
})

test('its types compile in a project that has nothing else, and refuse a wrong config', () => {
  const consumer = `
    import { apply, type Config, name } from 'dsh-backstop'
    import { LoopDetector } from 'dsh-backstop/core'
    const config: Config = { language: 'zh', rescue: false, judge: { model: null, criteria: [{ text: 'Rhyme' }] } }
    export const used = [name, config, apply, new LoopDetector('text')]
    // @ts-expect-error
    export const mistyped: Config = { gate: { failureTreshold: 3 } }
    // @ts-expect-error
    export const unlisted: Config = { judge: { onUnknown: 'retry' } }`
  write(join(profileFolder, 'consumer.mts'), consumer)
  const flags = ['--ignoreConfig', '--noEmit', '--strict', '--module', 'nodenext', 'consumer.mts']
  const { status, stdout } = spawnSync(process.execPath, [binOf(ROOT, 'typescript', 'tsc'), ...flags], { cwd: profileFolder, encoding: 'utf8' })
  assert.deepEqual([stdout, status], ['', 0])
})

test('the crate and a platform package for each target carry its version', () => {
  const platforms = readdirSync(join(ROOT, 'npm')).map(name => require(join(ROOT, 'npm', name, 'package.json')))
  assert.deepEqual(platforms.map(({ version }) => version), manifest.napi.targets.map(() => manifest.version))
  assert.equal(/^version = "(.*)"/m.exec(readFileSync(join(ROOT, 'Cargo.toml'), 'utf8'))[1], manifest.version)
})
