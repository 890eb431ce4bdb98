// A disk on which each file operation takes 20 ms, as on a home folder on the network. Needs Linux with glibc.
import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { ROOT, run } from '../scripts/lib/run.js'

/** Any path that holds this is on it. */
export const SLOW_FOLDER = 'slow-disk'
/** Any path that holds this does not answer while the file that `STALL_WHILE` names exists. */
export const STALLED_FOLDER = 'stalled-disk'
export const NO_SLOW_DISK = process.platform !== 'linux' && 'a slow disk needs Linux'

/** Builds the library that slows the disk, and gives the environment for a process that is to load it. */
export function slowDiskEnv() {
  const library = join(ROOT, 'target', 'libdelay.so')
  mkdirSync(join(ROOT, 'target'), { recursive: true })
  run('rustc', ['--edition=2024', '--crate-type=cdylib', '-O', '-o', library, join(ROOT, 'testkit', 'slow-disk.rs')])
  return { LD_PRELOAD: library }
}
