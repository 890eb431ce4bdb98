// Runs under Wine, and gives a command what it would have on Windows: a console, without which PowerShell does nothing,
// and Windows pipes, since Node cannot make `process.stdout` of a Linux pipe.
import { spawn } from 'node:child_process'
import { writeSync } from 'node:fs'

// Node looks at this whenever a pipe closes.
Object.defineProperty(process, 'stderr', { value: undefined })

const child = spawn(process.argv.slice(2).join(' '), { shell: true, windowsHide: true, stdio: ['ignore', 'pipe', 'pipe'] })
child.stdout.on('data', bytes => writeSync(1, bytes))
child.stderr.on('data', bytes => writeSync(2, bytes))
child.on('close', code => (process.exitCode = code ?? 1))
