// Everything a fresh clone lacks. Each step does nothing when its result is already fresh.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { npm, ROOT, run, tool } from './run.js'

/** The package that holds the whole dsh, so that the root stays light. */
export const DSH_PACKAGE = join(ROOT, '__test__', 'dsh')

/** The Node release line that dsh is run on. */
const NODE_MAJOR = 24

/**
 * Installs a package's dependencies, unless those of its lock file are already there.
 * @param {string} [folder]
 */
export function installDependencies(folder = ROOT) {
  /** @type {(file: string) => Record<string, { version: string, optional?: boolean }>} */
  const packagesIn = file => (existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')).packages : {})
  const locked = packagesIn(join(folder, 'package-lock.json'))
  const installed = packagesIn(join(folder, 'node_modules', '.package-lock.json'))
  const fresh = Object.entries(locked).every(
    ([path, { version, optional }]) => path === '' || optional || installed[path]?.version === version,
  )
  if (!fresh) npm(['ci', '--ignore-scripts', '--include=dev', '--loglevel=error'], { cwd: folder })
}

/** A Node that dsh runs on: this one, or else one from the registry. */
export function nodeForDsh() {
  if (Number.parseInt(process.versions.node) >= NODE_MAJOR) return process.execPath
  const windows = process.platform === 'win32'
  const platform = `${windows ? 'win' : process.platform}-${process.arch}`
  const name = platform === 'darwin-arm64' ? `node-bin-${platform}` : `node-${platform}`
  const folder = join(ROOT, '.cache', 'node')
  const node = join(folder, 'node_modules', name, 'bin', windows ? 'node.exe' : 'node')
  if (!existsSync(node)) {
    mkdirSync(folder, { recursive: true })
    writeFileSync(join(folder, 'package.json'), JSON.stringify({ dependencies: { [name]: `${NODE_MAJOR}` } }))
    npm(['install', '--ignore-scripts', '--loglevel=error'], { cwd: folder })
  }
  return node
}

/**
 * Builds the addon, its loader and its types into `native/`, and the panel into `panel/dist/`.
 * @param {{ debug?: boolean, flags?: string[] }} [options] `flags` go to `napi build`.
 */
export function buildAddon({ debug = false, flags = [] } = {}) {
  installDependencies()
  run(process.execPath, ['scripts/panel.js'])
  const output = ['--platform', '--output-dir', 'native', '--js', 'index.cjs', '--dts', 'index.d.cts']
  tool('@napi-rs/cli', 'napi', ['build', ...output, ...(debug ? [] : ['--release']), ...flags])
}
