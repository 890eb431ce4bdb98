// Usage: npm version VERSION
// npm writes the version into package.json and its lock file, runs this script for the other files, then commits and tags.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { ROOT, run } from './lib/run.js'

const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'))

/** Each pattern matches just the text that the version replaces. */
const PLACES = [
  { files: ['Cargo.toml', 'Cargo.lock'], pattern: /(?<=^name = "dsh-backstop"\r?\nversion = ")[^"]+/m },
  { files: readdirSync(join(ROOT, 'npm')).map(platform => `npm/${platform}/package.json`), pattern: /(?<="version": ")[^"]+/ },
  { files: ['README.md', 'README.zh.md'], pattern: /(?<=dsh-backstop-)\d\S*?(?=\.tgz)/g },
  // What a prerelease holds is still unreleased for most users.
  { files: version.includes('-') ? [] : ['CHANGELOG.md'], pattern: /(?<=^## )Unreleased/m },
]

for (const { files, pattern } of PLACES) {
  for (const file of files.map(name => join(ROOT, name))) writeFileSync(file, readFileSync(file, 'utf8').replace(pattern, version))
}
if (existsSync(join(ROOT, '.git'))) run('git', ['add', ...PLACES.flatMap(({ files }) => files)])
