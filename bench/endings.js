// The rescue's filters: which recorded replies they pick, and what a large reply costs.
import assert from 'node:assert/strict'
import { readCorpus } from './corpus.js'
import { play } from './endings/play.js'
import { printTable } from './table.js'

/** @import { Filter, Turn } from './endings/play.js' */

/** @type {Filter[]} */
const FILTERS = ['false-claim', 'no-call', 'open-todos', 'unfinished', 'no reply']
const REPLY_BYTES = 1 << 20
const ROUNDS = 9
/** `endings.jsonl.gz` has only replies, which came after tool work. */
const SOME_WORK = [{ tool: 'read', args: { file_path: 'README.md' }, output: 'Hello.' }]
/** After these, every filter has reason to read the reply. */
const DOUBTFUL_WORK = [
  { tool: 'todo_write', args: { todos: [{ content: 'Mend it', status: 'pending' }] }, output: 'Updated todo list.' },
  { tool: 'bash', args: { command: 'npm test' }, output: '# fail 1', exitCode: 1 },
]

/** @type {(name: string, turns: Turn[]) => (string | number)[]} */
function row(name, turns) {
  const picked = turns.map(turn => play(turn)().map(({ filter }) => filter))
  const any = picked.filter(filters => filters.length > 0).length
  const each = FILTERS.map(filter => picked.filter(filters => filters.includes(filter)).length)
  return [name, turns.length, `${any} (${((100 * any) / turns.length).toFixed(1)}%)`, ...each]
}

/** @param {string} corpusDir */
export function detection(corpusDir) {
  /** @type {(Turn & { ending: string | null })[]} */
  const turns = readCorpus(corpusDir, 'turns').filter(({ reply }) => reply)
  /** @type {(label: string) => Turn[]} */
  const endings = label =>
    readCorpus(corpusDir, 'endings')
      .filter(ending => ending.label === label)
      .map(({ text }) => ({ question: 'Do the work.', steps: SOME_WORK, reply: text }))
  const chat = readCorpus(corpusDir, 'text')
    .filter(({ label, channel, lang }) => label === 'healthy' && channel === 'text' && lang === 'zh')
    .map(({ text }) => ({ question: '请回答。', steps: [], reply: text }))
  printTable(
    ['Replies', 'In all', 'Picked', ...FILTERS],
    [
      row('Turns with a final reply', turns),
      row('Of those, contradicted by their own results', turns.filter(({ ending }) => ending === 'contradicted')),
      row('Endings that announce an action', endings('unfinished')),
      row('Endings that are final', endings('final')),
      row('Chinese answers with no tool call', chat),
    ],
  )
}

const SHAPES = {
  'English prose': 'The parser now keeps the sign. All tests pass, and lint is clean.\n',
  'Chinese prose': '解析器现在会保留符号。所有测试均已通过，代码检查也没有问题。\n',
  'Quoted markup': '> <tool_call>{"name": "bash", "arguments": {}}</tool_call>\n',
}

/** @param {() => unknown} work */
function timed(work) {
  const start = performance.now()
  work()
  return performance.now() - start
}

/** All the filters on 1 MB of reply, in the best round, beside one JSON round trip of the same text. */
export function speed() {
  const rows = Object.entries(SHAPES).map(([name, line]) => {
    const reply = line.repeat(REPLY_BYTES / Buffer.byteLength(line))
    const rounds = Array.from({ length: ROUNDS }, () => {
      const end = play({ question: 'Do the work.', steps: DOUBTFUL_WORK, reply })
      return [timed(() => assert.notEqual(end().length, 0)), timed(() => JSON.parse(JSON.stringify(reply)))]
    })
    const [ours, json] = [0, 1].map(at => Math.min(...rounds.map(round => round[at])))
    return [name, rounds[0][0].toFixed(1), ours.toFixed(1), (ours / json).toFixed(1)]
  })
  printTable(['1 MB of reply', 'First time, ms', 'Best, ms', 'As a multiple of a JSON round trip'], rows)
}
