// The Windows that Wine imitates. Its user's name has a space and Chinese characters, and so has every path that a test makes.
import { existsSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { run } from '../lib/run.js'
import { CACHE, MINGW } from './packages.js'

const PREFIX = join(CACHE, 'prefix')
const DRIVE_C = join(PREFIX, 'drive_c')
const USER = '张 三'

export const USER_FOLDER = join(DRIVE_C, 'users', USER)

/** Wine hands its environment to the Windows program, where this system's paths would mislead. */
export const WINE_ENV = { PATH: process.env.PATH, HOME: CACHE, USER, LANG: 'C.UTF-8', WINEPREFIX: PREFIX, WINEDEBUG: '-all' }

/** @param {string} path An absolute one. Wine shows this system's root as `Z:`. */
export const windowsPath = path => (path.startsWith(DRIVE_C) ? `C:${path.slice(DRIVE_C.length)}` : `Z:${path}`).replaceAll('/', '\\')

export function createPrefix() {
  const lastMade = join(DRIVE_C, 'windows', 'system32', 'bcryptprimitives.dll')
  if (existsSync(lastMade)) return
  mkdirSync(PREFIX, { recursive: true })
  // Without the overrides, Wine offers to download Mono and Gecko.
  run('wine', ['winecfg', '-v', 'win10'], { env: { ...WINE_ENV, WINEDLLOVERRIDES: 'mscoree,mshtml=' } })
  if (!existsSync(lastMade)) run(`${MINGW}-gcc`, ['-shared', '-o', lastMade, fileURLToPath(new URL('process-prng.c', import.meta.url))])
}
