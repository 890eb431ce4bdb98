// Fetches a dsh other than the locked 0.1 into .cache/, as a folder that BACKSTOP_DSH can name.
import { spawnSync } from 'node:child_process'
import { cpSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { npm, ROOT, run } from './run.js'

/** The version that `npm run test:0.2` asks for. Its makers publish it on PyPI, as one executable. */
const PYPI_VERSION = '0.2.1-rc.2'
const WHEEL = `deepseek-harness-runtime-bin==${PYPI_VERSION.replace('-rc.', 'rc')}`

/**
 * @param {string} version `PYPI_VERSION`, or any version or tag that npm has.
 * @returns {string} The folder.
 */
export function fetchDsh(version) {
  const folder = join(ROOT, '.cache', `dsh-${version}`)
  const isTag = !/^\d/.test(version)
  if (existsSync(folder) && !isTag) return folder

  console.log(`Fetching dsh ${version}.`)
  // A download that was interrupted must not look complete.
  const unfinished = `${folder}.unfinished`
  for (const stale of [folder, unfinished]) rmSync(stale, { recursive: true, force: true })
  mkdirSync(unfinished, { recursive: true })
  if (version === PYPI_VERSION) unpackWheel(unfinished)
  else installFromNpm(unfinished, version)
  renameSync(unfinished, folder)
  return folder
}

/**
 * @param {string} folder
 * @param {string} version
 */
function installFromNpm(folder, version) {
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ dependencies: { '@deepseek-ai/dsh': version } }))
  npm(['install', '--ignore-scripts', '--loglevel=error'], { cwd: folder })
}

/**
 * Lays out the packages inside the executable as an ordinary `node_modules`. As it is, the executable has no working web UI.
 * @param {string} folder
 */
function unpackWheel(folder) {
  const work = join(folder, 'wheel')
  run(pythonWithPip(), ['-m', 'pip', 'install', '--quiet', '--disable-pip-version-check', '--no-deps', '--only-binary=:all:', '--target', work, WHEEL], {
    env: { ...process.env, PIP_ROOT_USER_ACTION: 'ignore' },
  })
  const runtime = join(work, 'deepseek_harness_runtime', 'runtime')
  const extension = process.platform === 'win32' ? '.exe' : ''
  const ripgrep = readdirSync(runtime).find(name => name.endsWith(`-rg${extension}`))
  if (!ripgrep) throw new Error(`${WHEEL} does not hold the programs that were expected in ${runtime}`)

  const patch = join(work, 'patch.yml')
  writeFileSync(patch, JSON.stringify([{ insert: [{ id: 'copy-packages', name: new URL('copy-packages.js', import.meta.url).href }] }]))
  // Nothing of the user's own dsh gets in, such as a key.
  const env = { HOME: work, SystemRoot: process.env.SystemRoot, DSH_HOME: join(work, 'home'), DSH_TELEMETRY_DISABLED: '1' }
  run(join(runtime, ripgrep.replace(`-rg${extension}`, extension)), ['--profile', 'headless', '--patch', patch, 'unpack'], { cwd: folder, env })

  // The web profile looks for this package at the top, and the search tools look for ripgrep in its own package.
  const scope = join('node_modules', '@deepseek-ai')
  const picker = join(scope, 'dsh-host-directory-picker')
  cpSync(join(folder, scope, 'dsh', scope, 'dsh-host-directory-picker-browse', picker), join(folder, picker), { recursive: true })
  cpSync(join(runtime, ripgrep), join(folder, 'node_modules', '@vscode', `ripgrep-${process.platform}-${process.arch}`, 'bin', `rg${extension}`))
  rmSync(work, { recursive: true })
}

function pythonWithPip() {
  const python = ['python3', 'python'].find(name => spawnSync(name, ['-m', 'pip', '--version']).status === 0)
  if (python) return python
  console.error(`dsh ${PYPI_VERSION} comes from PyPI, so Python 3 with pip must be on the PATH.`)
  process.exit(1)
}
