/** Backstop's cordis plugin. Rust makes every decision; the files in this folder only carry them. */
import { loadAddon } from './addon.js'
import { registerCommand } from './command.js'
import { registerHooks } from './hooks.js'
import { dshHome } from './host.js'
import { registerPanel } from './panel.js'
import { safely, warn } from './safety.js'
import { Watches } from './watches.js'

export const name = 'dsh-backstop'

const { addon, advice } = loadAddon()

/** A Standard Schema, checked by Rust's definition of the settings. */
export const Config = {
  '~standard': {
    version: 1,
    vendor: name,
    /** @param {unknown} value */
    validate(value) {
      const messages = safely(() => addon?.checkConfig(JSON.stringify(value ?? {}))) ?? []
      return messages.length > 0 ? { issues: messages.map(message => ({ message })) } : { value }
    },
  },
}

/**
 * @param {import('@deepseek-ai/cordis').Context} ctx
 * @param {unknown} config
 */
export function apply(ctx, config) {
  if (advice) warn(advice)
  const backstop = addon && safely(() => new addon.Backstop(JSON.stringify(config ?? {}), dshHome(ctx)))
  registerPanel(ctx, () => backstop && new addon.Panel(backstop), advice)
  if (!backstop) return

  const watches = new Watches(ctx, backstop)
  ctx.effect(() => () => watches.close())
  registerHooks(ctx, watches)
  registerCommand(ctx, watches)
}
