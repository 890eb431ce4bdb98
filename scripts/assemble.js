// Usage: npm run assemble
// Packs a release into release/ once native/ holds every target's binary: the tarball with all of them, and
// one package for each platform.
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { npm, ROOT } from './lib/run.js'

/** dsh's plugin market reads no package over 64 MiB unpacked. All that is not a binary takes less than 1 MiB. */
const MAX_BINARIES_MIB = 63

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

const mebibytes = platforms.reduce((sum, { binary }) => sum + statSync(binary).size, 0) / 2 ** 20
if (mebibytes > MAX_BINARIES_MIB) {
  console.error(`The binaries take ${Math.ceil(mebibytes)} MiB, and dsh's plugin market has room for ${MAX_BINARIES_MIB}. Are they release builds?`)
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
