// Starts other programs in a way that works on Windows too.
import { spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const ROOT = fileURLToPath(new URL('../..', import.meta.url))

/** @typedef {import('node:child_process').SpawnSyncOptions} Options */

/**
 * Runs a program in the project's root, and ends this process if it fails.
 * @param {string} program
 * @param {string[]} args
 * @param {Options} [options]
 */
export function run(program, args, options) {
  const { error, status } = spawnSync(program, args, { cwd: ROOT, stdio: 'inherit', ...options })
  if (status === 0) return
  console.error(`Failed: ${[program, ...args].join(' ')}${error ? ` (${error.message})` : ''}`)
  process.exit(status ?? 1)
}

/**
 * @param {string[]} args
 * @param {Options} [options]
 */
export function npm(args, options) {
  if (process.platform !== 'win32') return run('npm', args, options)
  // There npm is a batch file, which only a shell can start.
  run(['npm', ...args.map(arg => `"${arg}"`)].join(' '), [], { ...options, shell: true })
}

/**
 * The script behind one of an installed package's commands, to be run with Node.
 * @param {string} folder The folder that holds `node_modules`.
 * @param {string} name
 * @param {string} command
 */
export function binOf(folder, name, command) {
  const manifest = join(folder, 'node_modules', name, 'package.json')
  const { bin } = JSON.parse(readFileSync(manifest, 'utf8'))
  return join(dirname(manifest), typeof bin === 'string' ? bin : bin[command])
}

/**
 * Runs a command of one of the root's dependencies.
 * @param {string} name
 * @param {string} command
 * @param {string[]} args
 */
export function tool(name, command, args) {
  run(process.execPath, [binOf(ROOT, name, command), ...args])
}
