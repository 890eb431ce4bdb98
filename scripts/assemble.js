// Usage: npm run assemble
// Packs a release into release/ once native/ holds every target's binary: the tarball with all of them, and
// one package for each platform.
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { npm, ROOT } from './lib/run.js'

const platforms = readdirSync(join(ROOT, 'npm')).map(name => {
  const folder = join(ROOT, 'npm', name)
  const { main } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'))
  return { folder, main, binary: join(ROOT, 'native', main) }
})

const missing = platforms.filter(({ binary }) => !existsSync(binary)).map(({ main }) => main)
if (missing.length > 0) {
  console.error(`A release needs every platform, and native/ lacks: ${missing.join(', ')}`)
  process.exit(1)
}

/** @type {(folder: string, destination: string) => void} */
function pack(folder, destination) {
  mkdirSync(destination, { recursive: true })
  npm(['pack', '--ignore-scripts', '--loglevel=error', '--pack-destination', destination], { cwd: folder })
}

const release = join(ROOT, 'release')
rmSync(release, { recursive: true, force: true })
pack(ROOT, release)
for (const { folder, main, binary } of platforms) {
  copyFileSync(binary, join(folder, main))
  pack(folder, join(release, 'platforms'))
}
