// Cross-compiles the crate with MinGW-w64. The standard library is compiled too, so the toolchain needs no Windows target.
import { execFileSync, spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { ROOT, run } from '../lib/run.js'
import { CACHE, condaPackage } from './packages.js'
import { WINE_ENV } from './prefix.js'

const TARGET = 'x86_64-pc-windows-gnu'
const TARGET_FOLDER = join(CACHE, 'target')
const LIBRARIES = join(CACHE, 'lib')

/** @param {string[]} args */
const rustc = (...args) => execFileSync('rustc', args, { cwd: ROOT, encoding: 'utf8' }).trim()

/** The source of this toolchain's standard library: its own copy, or else conda-forge's. */
function standardLibrary() {
  const inside = 'lib/rustlib/src/rust/library'
  const own = join(rustc('--print', 'sysroot'), inside)
  return existsSync(own) ? own : join(condaPackage('rust-src', rustc('--version').split(' ')[1]), inside)
}

/** Makes what the linker lacks, and returns the environment in which cargo builds for Windows. */
function prepareToolchain() {
  const source = standardLibrary()
  const env = {
    ...process.env,
    RUSTC_BOOTSTRAP: '1',
    __CARGO_TESTS_ONLY_SRC_ROOT: source,
    CARGO_TARGET_DIR: TARGET_FOLDER,
    CARGO_ENCODED_RUSTFLAGS: ['-L', LIBRARIES].join('\x1f'),
    LIBNODE_PATH: LIBRARIES,
  }
  mkdirSync(LIBRARIES, { recursive: true })
  for (const name of ['rsbegin', 'rsend']) {
    run('rustc', ['--target', TARGET, '--emit', 'obj', '--out-dir', LIBRARIES, join(source, 'rtstartup', `${name}.rs`)], { env })
  }
  // napi-build only asks that it exists. The addon finds Node's functions when it is loaded.
  writeFileSync(join(LIBRARIES, 'libnode.dll'), '', { flag: 'a' })
  return env
}

const CARGO_FLAGS = ['--locked', '--target', TARGET, '-Zbuild-std=std,panic_unwind']

/** Returns the path of the DLL. */
export function buildWindowsAddon() {
  run('cargo', ['build', ...CARGO_FLAGS], { env: prepareToolchain() })
  return join(TARGET_FOLDER, TARGET, 'debug', 'dsh_backstop.dll')
}

export function rustTestsPass() {
  const runner = ['env', '-i', ...Object.entries(WINE_ENV).map(pair => pair.join('=')), 'wine']
  const args = ['test', ...CARGO_FLAGS, '--config', `target.${TARGET}.runner=${JSON.stringify(runner)}`, '--', '--quiet']
  return spawnSync('cargo', args, { cwd: ROOT, env: prepareToolchain(), stdio: 'inherit' }).status === 0
}
