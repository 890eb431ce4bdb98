// The programs that a run under Wine needs, from Debian and from conda-forge.
import { spawnSync } from 'node:child_process'
import { existsSync, renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { ROOT, run } from '../lib/run.js'

/** Everything but Debian's packages. Delete it to start again. */
export const CACHE = join(ROOT, '.cache', 'wine')
export const MINGW = 'x86_64-w64-mingw32'

const DEBIAN_PACKAGES = ['wine', 'wine64', 'gcc-mingw-w64-x86-64-win32']

/** @param {string} program */
const isInstalled = program => !spawnSync(program, ['--version'], { stdio: 'ignore' }).error

/**
 * @param {string} program
 * @param {string} purpose
 */
function need(program, purpose) {
  if (isInstalled(program)) return
  console.error(`${program} is not on the PATH. It is needed to install ${purpose}.`)
  process.exit(1)
}

export function installSystemPackages() {
  if (['wine', `${MINGW}-gcc`].every(isInstalled)) return
  need('apt-get', 'Wine and MinGW-w64')
  const [program, ...prefix] = process.getuid?.() === 0 ? ['apt-get'] : ['sudo', 'apt-get']
  run(program, [...prefix, 'update'])
  run(program, [...prefix, 'install', '--yes', '--no-install-recommends', ...DEBIAN_PACKAGES])
}

/**
 * The folder that holds the files of one conda-forge package.
 * @param {string} name
 * @param {string} version
 * @param {string[]} [flags] Go to `micromamba create`.
 */
export function condaPackage(name, version, flags = []) {
  const folder = join(CACHE, `${name}-${version}`)
  if (existsSync(folder)) return folder
  need('micromamba', `${name} ${version} from conda-forge`)
  // A download that was interrupted must not look complete.
  const unfinished = `${folder}.unfinished`
  rmSync(unfinished, { recursive: true, force: true })
  const source = ['--no-deps', '--override-channels', '--channel', 'conda-forge', ...flags]
  run('micromamba', ['create', '--yes', '--quiet', '--prefix', unfinished, ...source, `${name}=${version}`])
  renameSync(unfinished, folder)
  return folder
}
