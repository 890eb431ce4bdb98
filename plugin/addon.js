/** Loads the native addon. A failure here must not stop dsh from booting. */
import { closeSync, existsSync, fstatSync, openSync, readdirSync, readSync } from 'node:fs'
import { createRequire } from 'node:module'

/** @typedef {typeof import('../native/index.cjs')} Addon */

const NATIVE = new URL('../native/', import.meta.url)

/** @returns {{ addon: Addon, advice?: undefined } | { addon?: undefined, advice: string }} */
export function loadAddon() {
  try {
    const binaries = existsSync(NATIVE) ? readdirSync(NATIVE).filter(name => name.includes(`.${process.platform}-${process.arch}`)) : []
    for (const name of binaries) if (isCutShort(new URL(name, NATIVE))) throw new Error(`${name} is cut short`)
    return { addon: createRequire(import.meta.url)('../native/index.cjs') }
  } catch (error) {
    return {
      advice:
        `the native addon for ${process.platform}-${process.arch} did not load, so no guard is running. ` +
        'Reinstall with `dsh plugin add` from a tarball that holds this platform, ' +
        `or run \`npm run build\` in a linked checkout. Cause: ${causeOf(error)}`,
    }
  }
}

/** The addon, for callers that can do nothing without it. */
export function requireAddon() {
  const { addon, advice } = loadAddon()
  if (!addon) throw new Error(`dsh-backstop: ${advice}`)
  return addon
}

/**
 * Linux maps a library that lacks its end, and kills the process at the first touch. An ELF file
 * ends with its section table, whose place and size are in the header.
 * @param {URL} file
 */
function isCutShort(file) {
  const descriptor = openSync(file, 'r')
  try {
    const header = Buffer.alloc(64)
    readSync(descriptor, header)
    const end = Number(header.readBigUInt64LE(0x28)) + header.readUInt16LE(0x3a) * header.readUInt16LE(0x3c)
    return header.toString('latin1', 0, 4) === '\x7fELF' && end > fstatSync(descriptor).size
  } finally {
    closeSync(descriptor)
  }
}

/**
 * napi-rs chains an error for each place where it looked. A file that is there but does not load
 * says more than the ones that are missing.
 * @param {unknown} error
 */
function causeOf(error) {
  for (let cause = error; cause instanceof Error; cause = cause.cause) {
    // Windows puts the file's name on a line of its own.
    if (!cause.message.startsWith('Cannot find')) return cause.message.replaceAll(/\r?\n/g, ' ')
  }
  return 'no binary was found'
}
