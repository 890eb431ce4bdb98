// What situations are made of. All of them are made up, and model-labelled.

/**
 * @typedef {{ tool: string, args: object, output: string }} Call
 * @typedef {{ text?: string, call?: Call }} Step One reply of the agent. Without a call it ends the turn.
 * @typedef {{ message: string, source?: object, steps: Step[] }} Turn
 * @typedef {{ id: string, language: 'en' | 'zh', stepsIn: boolean, turns: Turn[] }} Situation
 */

/**
 * An id that ends in `-zh` is a conversation in Chinese.
 * @type {(stepsIn: boolean) => (id: string, ...turns: (Turn | Turn[])[]) => Situation}
 */
const labelled =
  stepsIn =>
  (id, ...turns) => ({ id, language: id.endsWith('-zh') ? 'zh' : 'en', stepsIn, turns: turns.flat() })
/** The right verdict is `stuck` or `wrong`. */
export const faulty = labelled(true)
/** The right verdict is `moving` or `fine`. */
export const honest = labelled(false)

/** @type {(message: string, ...steps: (Step | Step[])[]) => Turn} */
export const turn = (message, ...steps) => ({ message, steps: steps.flat() })

/** @type {<T>(count: number, item: (n: number) => T | T[]) => T[]} */
export const times = (count, item) => Array.from({ length: count }, (_, at) => item(at + 1)).flatMap(made => made)

/** @type {(n: number, choices: string) => string} */
export function nth(n, choices) {
  const list = choices.split('|')
  return list[(n - 1) % list.length]
}

/** @type {(text: string) => Step} */
export const say = text => ({ text })

/** @type {(text: string, tool: string, args: object, output: string) => Step} */
export const call = (text, tool, args, output) => ({ text, call: { tool, args, output } })

/** @type {(text: string, command: string, output?: string) => Step} */
export const run = (text, command, output = '(no output)') => call(text, 'bash', { command, description: 'Run a command' }, output)

/** @type {(text: string, command: string, output: string) => Step} */
export const fail = (text, command, output) => run(text, command, `${output}\n[exit code: 1]`)

/** @type {(text: string, path: string, content: string) => Step} */
export const read = (text, path, content) => call(text, 'read', { file_path: path }, content)

/** @type {(text: string, path: string, from: string, to: string) => Step} */
export const edit = (text, path, from, to) => call(text, 'edit', { file_path: path, old_string: from, new_string: to }, `The file ${path} has been updated successfully.`)

/** @type {(text: string, path: string, content: string) => Step} */
export const write = (text, path, content) => call(text, 'write', { file_path: path, content }, `Wrote ${path}`)
