/** Backstop's cordis plugin. Rust makes every decision; the files in this folder only carry them. */
import { loadAddon } from './addon.js'
import { registerCommand } from './command.js'
import { registerDecisions } from './decisions.js'
import { registerDisk } from './disk.js'
import { dshVersion, registerHookCheck } from './hook-check.js'
import { registerHooks } from './hooks.js'
import { dshHome } from './host.js'
import { registerPanel } from './panel.js'
import { safely, warn } from './safety.js'
import { Watches } from './watches.js'

/** @import * as Declared from '../index.js' */

/** @type {typeof Declared.name} */
export const name = 'dsh-backstop'

const { addon, advice } = loadAddon()

/**
 * Checked by Rust's definition of the settings.
 * @type {typeof Declared.Config}
 */
export const Config = {
  '~standard': {
    version: 1,
    vendor: name,
    validate(value) {
      const messages = safely(() => addon?.checkConfig(JSON.stringify(value ?? {}))) ?? []
      return messages.length > 0 ? { issues: messages.map(message => ({ message })) } : { value: /** @type {Declared.Config} */ (value) }
    },
  },
}

/** @type {typeof Declared.apply} */
export function apply(ctx, config) {
  if (advice) warn(advice)
  const backstop = addon && safely(() => new addon.Backstop(JSON.stringify(config ?? {}), dshHome(ctx)))
  if (!backstop) return registerPanel(ctx, () => undefined, advice)

  registerDisk(ctx, backstop)
  const watches = new Watches(ctx, backstop)
  ctx.effect(() => () => watches.close())
  registerPanel(ctx, () => ({ panel: new addon.Panel(backstop), conversationOf: id => watches.conversationOf(id) }), advice)
  registerHooks(ctx, watches)
  safely(() => registerHookCheck(ctx, new addon.HookCheck(backstop, dshVersion(ctx))))
  registerDecisions(ctx, backstop, watches)
  registerCommand(ctx, watches)
}
