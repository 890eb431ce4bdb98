// Runs under Wine, and gives a command what it would have on Windows: a console, without which PowerShell does nothing,
// and Windows pipes, since Node cannot make `process.stdout` of a Linux pipe.
import { spawn } from 'node:child_process'
import { mkdirSync, writeSync } from 'node:fs'
import { join } from 'node:path'
import { DSH_PACKAGE } from '../lib/setup.js'

// Node looks at this whenever a pipe closes.
Object.defineProperty(process, 'stderr', { value: undefined })

const TEMP = join(DSH_PACKAGE, 'temp')
mkdirSync(TEMP, { recursive: true })
/** dsh starts over a hundred times in one run. */
const NODE_COMPILE_CACHE = join(TEMP, 'compiled')
const env = { ...process.env, TEMP, NODE_COMPILE_CACHE, NODE_OPTIONS: `--import=${import.meta.resolve('./preload.js')}` }

const child = spawn(process.argv.slice(2).join(' '), { env, shell: true, windowsHide: true, stdio: ['ignore', 'pipe', 'pipe'] })
child.stdout.on('data', bytes => writeSync(1, bytes))
child.stderr.on('data', bytes => writeSync(2, bytes))
child.on('close', code => (process.exitCode = code ?? 1))
