/** The addon reads and writes its files on threads, which have to finish before the plugin or the process goes. */
import { safely } from './safety.js'

/** @import { Backstop } from '../native/index.cjs' */

/** @type {Set<Backstop>} */
const loaded = new Set()

/** Waits until every audit line is written, and the settings have been read as they are now. */
export function settle() {
  for (const backstop of loaded) safely(() => backstop.settle())
}

function closeAll() {
  for (const backstop of loaded) safely(() => backstop.close())
}

/**
 * @param {import('@deepseek-ai/cordis').Context} ctx
 * @param {Backstop} backstop
 */
export function registerDisk(ctx, backstop) {
  ctx.effect(() => {
    if (loaded.size === 0) process.on('exit', closeAll)
    loaded.add(backstop)
    return () => {
      loaded.delete(backstop)
      if (loaded.size === 0) process.off('exit', closeAll)
      safely(() => backstop.close())
    }
  })
}
