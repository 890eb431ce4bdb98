#!/usr/bin/env node
/** The `dsh-backstop` command. It handles no signal, so Ctrl-C ends it even while Rust is at work. */
import { loadAddon } from './addon.js'

const { env, argv } = process
const locale = env.LC_ALL || env.LC_MESSAGES || env.LANG || Intl.DateTimeFormat().resolvedOptions().locale
const { addon, advice } = loadAddon()
const exit = addon?.runCommand(argv.slice(2), env.DSH_HOME, locale) ?? { stdout: '', stderr: `dsh-backstop: ${advice}\n`, code: 1 }

process.exitCode = exit.code
print(process.stdout, exit.stdout)
print(process.stderr, exit.stderr)

/**
 * @param {NodeJS.WriteStream} stream
 * @param {string} text
 */
function print(stream, text) {
  stream.on('error', (/** @type {NodeJS.ErrnoException} */ error) => {
    // A reader such as `head` has seen all that it wanted.
    if (error.code === 'EPIPE' || error.code === 'EOF') return
    process.exitCode = 1
    if (stream === process.stdout) console.error(`dsh-backstop: ${error.message}`)
  })
  if (text) stream.write(text)
}
