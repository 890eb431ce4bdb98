// Which dsh the tests, the demo and the benchmarks run on: the one that BACKSTOP_DSH names, or else the locked 0.1.
import { existsSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { ROOT } from '../scripts/lib/run.js'
import { DSH_PACKAGE } from '../scripts/lib/setup.js'

const named = process.env.BACKSTOP_DSH ? resolve(process.env.BACKSTOP_DSH) : undefined

/** The folder whose `node_modules` holds the whole dsh. */
export const DSH_FOLDER = named ?? DSH_PACKAGE

// The root has the locked loop too, for tests that need no more of dsh.
const manifest = join(named ?? ROOT, 'node_modules', '@deepseek-ai', named ? 'dsh' : 'dsh-agent-loop', 'package.json')
if (named && !existsSync(manifest)) throw new Error(`BACKSTOP_DSH must name a folder that holds node_modules/@deepseek-ai/dsh, and ${named} does not.`)

/** @type {string} */
export const DSH_VERSION = JSON.parse(readFileSync(manifest, 'utf8')).version

/** Every later dsh is driven like 0.2. */
export const IS_0_1 = DSH_VERSION.startsWith('0.1.')

/** Options for a test of what only one host has: `test(name, NEEDS_0_2, body)`. */
export const NEEDS_0_2 = { skip: IS_0_1 && 'needs dsh 0.2 or later' }
export const NEEDS_0_1 = { skip: !IS_0_1 && 'needs dsh 0.1' }

/** What the agent loop needs, in the order in which to mount it. */
export const LOOP_SERVICES = ['llm', 'session', ...(IS_0_1 ? [] : ['session-projection']), 'system-prompt', 'tools', 'agent']

/** The environment that turns Code Mode on. */
export const CODE_MODE = { DSH_TOOLS_MODE: IS_0_1 ? 'code' : 'ptc' }

/**
 * A live session's log.
 * @type {(session: any) => readonly import('./record.js').SessionEvent[]}
 */
export const eventsOf = session => (IS_0_1 ? session.events : session.snapshotEvents())

/**
 * Imports one of dsh's packages, for the loop that runs in this process.
 * @param {string} name Without the scope, such as `dsh-llm`.
 * @returns {Promise<any>}
 */
export function importDsh(name) {
  const specifier = `@deepseek-ai/${name}`
  return import(named ? pathToFileURL(createRequire(manifest).resolve(specifier)).href : specifier)
}
