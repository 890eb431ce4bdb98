// Which dsh the whole-dsh tests, the demo and the benchmarks run on.
import { existsSync, readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { binOf } from '../scripts/lib/run.js'
import { DSH_PACKAGE } from '../scripts/lib/setup.js'

const PACKAGE = '@deepseek-ai/dsh'

/** The folder whose `node_modules` holds dsh. */
export const DSH_FOLDER = resolve(process.env.BACKSTOP_DSH || DSH_PACKAGE)

const manifest = join(DSH_FOLDER, 'node_modules', PACKAGE, 'package.json')
if (!existsSync(manifest)) throw new Error(`There is no dsh in ${DSH_FOLDER}. BACKSTOP_DSH must name a folder that holds node_modules/${PACKAGE}.`)

/** @type {string} */
export const DSH_VERSION = JSON.parse(readFileSync(manifest, 'utf8')).version
export const DSH_BIN = binOf(DSH_FOLDER, PACKAGE, 'dsh')

/** Every later dsh is driven like 0.2. */
export const IS_0_1 = DSH_VERSION.startsWith('0.1.')

/** Options for a test of what only one host has: `test(name, NEEDS_0_2, body)`. */
export const NEEDS_0_2 = { skip: IS_0_1 && 'needs dsh 0.2 or later' }
export const NEEDS_0_1 = { skip: !IS_0_1 && 'needs dsh 0.1' }

/** The environment that turns Code Mode on. */
export const CODE_MODE = { DSH_TOOLS_MODE: IS_0_1 ? 'code' : 'ptc' }
