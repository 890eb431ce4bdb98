/** Backstop's cordis plugin. Rust makes every decision; the files in this folder only carry them. */
import { loadAddon } from './addon.js'
import { registerCommand } from './command.js'
import { registerDecisions } from './decisions.js'
import { registerDisk } from './disk.js'
import { dshVersion, registerHookCheck } from './hook-check.js'
import { registerHooks } from './hooks.js'
import { dshHome, rowOf } from './host.js'
import { registerPanel } from './panel.js'
import { safely, warn } from './safety.js'
import { Watches } from './watches.js'

/** @import * as Declared from '../index.js' */

/** @type {typeof Declared.name} */
export const name = 'dsh-backstop'

const { addon, advice } = loadAddon()

/**
 * There is no `Config` schema, since dsh would run on unguarded after one mistyped key. The addon names each flaw.
 * @type {typeof Declared.apply}
 */
export function apply(ctx, config) {
  if (advice) warn(advice)
  const json = safely(() => JSON.stringify(config ?? {})) ?? ''
  const row = safely(() => JSON.stringify(rowOf(ctx)))
  const backstop = addon && safely(() => new addon.Backstop(json, dshHome(ctx), row))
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
