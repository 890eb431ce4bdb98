// Stand-ins for dsh's bash, read and edit, whose values, texts and error codes are shaped like the real ones.
import { importDsh } from './host.js'

const { HarnessError } = await importDsh('dsh-llm')

/** Throw this from a tool to fail with a code, as dsh's own tools do. */
export const toolError = (code, message) => new HarnessError(message, code)

const asText = value => (typeof value === 'string' ? value : JSON.stringify(value))

export function defineFake(name, execute, render = asText) {
  return {
    name,
    description: name,
    parameters: { type: 'object' },
    output: { schema: {}, render: (_args, value) => [{ type: 'text', text: render(value) }] },
    execute: async (args, exec) => (await execute(args, exec)) ?? 'ok',
  }
}

const endLine = text => (text === '' || text.endsWith('\n') ? text : `${text}\n`)

function renderShell({ stdout, stderr, exitCode, signal, timedOut, timeoutMs, sandbox }) {
  const body = (stderr.text ? `${endLine(stdout.text)}[stderr]\n${stderr.text}` : stdout.text) || '(no output)'
  const markers = [
    sandbox?.denied && `[sandbox: file access denied under ${sandbox.mode} mode]`,
    timedOut && `[timed out after ${timeoutMs}ms]`,
    signal ? `[killed by signal: ${signal}]` : exitCode !== 0 && `[exit code: ${exitCode}]`,
  ].filter(Boolean)
  return markers.length > 0 ? endLine(body) + markers.join('\n') : body
}

/**
 * `outcomes` is a list whose last entry repeats, or a function of the command and the call's number from 0.
 * An outcome is its stdout, or `{ stdout, stderr, exitCode, signal, timedOut, sandbox }`.
 */
export function fakeShell(name, outcomes) {
  let count = 0
  const execute = async ({ command }, exec) => {
    const index = count++
    const outcome = await (Array.isArray(outcomes) ? outcomes[Math.min(index, outcomes.length - 1)] : outcomes(command, index, exec))
    const { stdout = '', stderr = '', ...rest } = typeof outcome === 'string' ? { stdout: outcome } : outcome
    return {
      kind: 'foreground',
      exitCode: rest.signal ? null : 0,
      signal: null,
      timedOut: false,
      aborted: false,
      timeoutMs: 120_000,
      stdout: { text: stdout, truncated: false },
      stderr: { text: stderr, truncated: false },
      ...rest,
    }
  }
  return defineFake(name, execute, renderShell)
}

function renderRead({ path, lines, totalLines }) {
  const numbered = lines.map(({ number, text }) => `${number}: ${text}\n`).join('')
  return `<path>${path}</path>\n<type>file</type>\n<content>\n${numbered}${numbered && '\n'}(End of file - total ${totalLines} lines)\n</content>`
}

/** `read` and `edit` over `files`, a path-to-text object that `edit` changes in place. As in dsh, an edit needs a read first. */
export function fakeFileTools(files) {
  const seen = new Set()
  const read = ({ file_path: path }, { agent }) => {
    seen.add(`${agent.id}:${path}`)
    if (!(path in files)) throw toolError('FS_NOT_FOUND', `cannot read "${path}": not found`)
    const lines = (files[path].match(/.*\n|.+/g) ?? []).map((line, at) => ({ number: at + 1, text: line.replace('\n', '') }))
    return { path, offset: 1, lines, totalLines: lines.length }
  }
  const edit = ({ file_path: path, old_string: from, new_string: to }, { agent }) => {
    if (!seen.has(`${agent.id}:${path}`)) {
      throw toolError('FS_NOT_OBSERVED', `edit requires reading "${path}" first — read the file, then retry`)
    }
    const before = files[path]
    if (before === undefined) throw toolError('FS_NOT_FOUND', `cannot edit "${path}": not found`)
    if (!before.includes(from)) throw toolError('FS_EDIT_NOT_FOUND', `old_string was not found in "${path}"`)
    files[path] = before.replace(from, () => to)
    return { path, before, after: files[path] }
  }
  return [defineFake('read', read, renderRead), defineFake('edit', edit, ({ path }) => `The file ${path} has been updated successfully.`)]
}
