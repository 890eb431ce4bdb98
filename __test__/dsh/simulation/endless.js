// Endless runs, made at random from parts, so that no rule can know their shape.

export const run = (command, output, exitCode = 0) => ({ tool: 'bash', args: { command }, output: exitCode ? `${output}\n[exit code: ${exitCode}]` : output })
export const write = (file, content) => ({ tool: 'write', args: { file_path: file, content }, output: `The file ${file} has been updated successfully.` })

const WORDS = 'total parser cache index loader socket schema router buffer config 缓存 配置'.split(' ')

/** A piece of text that stays the same, goes round, counts, or is new in each round. */
function varying(random) {
  const words = Array.from({ length: random.between(2, 5) }, () => random.pick(...WORDS))
  const letters = round => round.toString(26).replace(/\d/g, digit => 'qrstuvwxyz'[digit])
  return random.pick(() => words[0], round => words[round % words.length], round => `${words[0]} ${round}`, round => `${words[1]}_${letters(round)}`)
}

/** Each takes what varies in the call and in its result. */
const CALLS = {
  command: (a, b) => run(`./tool "${a}"`, `result: ${b}`),
  failure: (a, b) => run(`npm test -- "${a}"`, `TypeError: ${b} is not a function`, 1),
  transient: (a, b) => run(`./fetch "${a}"`, `HTTP 503 Service Unavailable: ${b}`, 1),
  waitAndFailure: (a, b) => run(`sleep 1 && ./migrate "${a}"`, `Error: no module named ${b}`, 1),
  echo: a => run(`echo "${a}"`, a),
  write: (a, b) => write(`${a}.md`, b),
  refusal: (a, b) => ({ ...write(`${a}.ts`, b), output: `blocked by hook: do not change ${a}.ts`, isError: true }),
  read: (a, b) => ({ tool: 'read', args: { file_path: `${a}.js` }, output: `1: ${b}` }),
  search: (a, b) => ({ tool: 'glob', args: { pattern: `*${a}*` }, output: b }),
  status: (_, b) => ({ tool: 'mcp__status', args: {}, output: `state: ${b}` }),
  wait: (a, b) => run(`sleep 30; cat "${a}"`, b),
}

/** `callAt(n)` is the nth call, with its result. `waits` is whether any of them only waits. */
export function endlessCalls(random) {
  const kinds = Array.from({ length: random.pick(1, 1, 2, 2, random.between(3, 10)) }, () => random.pick(...Object.keys(CALLS)))
  const round = kinds.map(kind => [CALLS[kind], varying(random), varying(random)])
  const callAt = n => {
    const [make, ...parts] = round[n % round.length]
    return make(...parts.map(part => part(Math.floor(n / round.length))))
  }
  return { callAt, waits: kinds.includes('wait') }
}
