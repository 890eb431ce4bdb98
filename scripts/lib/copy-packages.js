// A dsh plugin that copies the packages inside dsh's executable to the current folder, and ends the run. Only a plugin can read them.
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'

/**
 * `cpSync` does not see the files inside the executable.
 * @param {string} from
 * @param {string} to
 */
function copy(from, to) {
  if (!statSync(from).isDirectory()) return writeFileSync(to, readFileSync(from))
  mkdirSync(to, { recursive: true })
  for (const name of readdirSync(from)) copy(join(from, name), join(to, name))
}

export function apply() {
  copy(resolve('/snapshot/node/node_modules'), 'node_modules')
  process.exit(0)
}
