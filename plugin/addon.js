/** Loads the native addon. A failure here must not stop dsh from booting. */
import { createRequire } from 'node:module'

/** @typedef {typeof import('../native/index.cjs')} Addon */

/** @returns {{ addon: Addon, advice?: undefined } | { addon?: undefined, advice: string }} */
export function loadAddon() {
  try {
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
 * napi-rs chains an error for each place where it looked. A file that is there but does not load
 * says more than the ones that are missing.
 * @param {unknown} error
 */
function causeOf(error) {
  for (let cause = error; cause instanceof Error; cause = cause.cause) {
    if ('code' in cause && cause.code === 'ERR_DLOPEN_FAILED') return cause.message
  }
  return 'no binary was found'
}
