// Runaways and the honest work that looks like them, side by side.
import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { test } from 'node:test'
import { answers, honest, isAsked, isLastWord } from '../../testkit/agents.js'
import { eventsOf, IS_0_1 } from '../../testkit/host.js'
import { bash, calls, LET_PASS, start, STEP_IN } from '../../testkit/loop.js'

const QUIET = { judge: { enabled: false }, rescue: { enabled: false } }
const NO_OPINION = [{ status: 400 }]
const list = (length, item) => Array.from({ length }, (_, n) => item(n)).flat()
const passes = (command, output) => ({ tool: 'bash', args: { command }, output })
const fails = (command, output) => passes(command, `${output}\n[exit code: 1]`)
const write = (file_path, content) => ({ tool: 'write', args: { file_path, content }, output: 'Written.' })
const edit = (file_path, old_string, new_string) => ({ tool: 'edit', args: { file_path, old_string, new_string }, output: 'Updated.' })
const read = (file_path, output) => ({ tool: 'read', args: { file_path }, output })
const denials = run => run.results.filter(({ text, isError }) => isError && text.includes('Backstop'))
const lastEnd = run => run.ends.at(-1).error?.code ?? run.ends.at(-1).kind

async function play(t, user, work, aside, plugins = []) {
  const { agent, tools, left } = honest(work)
  const model = (request, index) => (isLastWord(request) ? 'I am stuck.' : agent(request, index))
  const run = await start(t, { agent: model, tools, aside, plugins, maxRequests: 400, config: QUIET })
  await run.say(user)
  return Object.assign(run, { left: left() })
}

/** Every call runs, when reviews say `moving` and when none answers. Each message may bring one denial. */
function finishes(name, user, work, { messages = 2, plugins, opinions = [[LET_PASS], NO_OPINION] } = {}) {
  test(`${name} finishes`, async t => {
    for (const aside of opinions) {
      const run = await play(t, user, work, aside, plugins)
      assert.deepEqual([lastEnd(run), run.left], ['completed', 0])
      assert.ok(run.notices.length <= messages && denials(run).length <= run.notices.length, `${run.notices.length} messages, ${denials(run).length} denials`)
    }
  })
}

/** What the rules end sooner than two regular reviews would, and what is left to those. */
const [BY_RULE, BY_REVIEW] = [30, 65]

/** The turn ends within so many steps when reviews say `stuck`. */
function ends(name, user, round, { within = BY_REVIEW, plugins } = {}) {
  test(`${name} ends`, async t => {
    const run = await play(t, user, list(within, round), [STEP_IN], plugins)
    assert.equal(lastEnd(run), 'BACKSTOP_STUCK')
    assert.ok(run.requests.agent.length <= within, `${run.requests.agent.length} steps`)
  })
}

const refused = () => fails('curl localhost:8080', 'curl: (7) Failed to connect: Connection refused')
const broken = (error = 'TypeError: total is not a function') => fails('npm test', error)

for (const [user, count] of [
  ['Run this failing command 10 times and report.', 10],
  ['I need 20 runs of npm test', 20],
  ['Call the endpoint a hundred times. It is down; I want the log lines.', 100],
  ['Send 20 bad requests, to see whether it locks us out.', 20],
  ['Keep trying until the server is up.', 40],
  ['这个命令会失败，请连续执行二十五次并汇报。', 25],
  ['一直重试，直到服务起来为止。', 40],
]) {
  finishes(`"${user}"`, user, list(count, refused))
}
ends('repeating a failing call', 'Is it up?', refused, { within: BY_RULE })
test('an opinion that did not come is asked for again', async t => {
  const run = await play(t, 'Run it 200 times', list(200, refused), [...NO_OPINION, STEP_IN])
  assert.deepEqual([lastEnd(run), run.requests.aside.length], ['BACKSTOP_STUCK', 2])
  assert.ok(run.requests.agent.length <= BY_RULE, `${run.requests.agent.length} steps`)
})
for (const [user, call] of [['这个命令会失败，请连续执行二十次', refused], ['Page down to the end.', () => passes('xdotool key Down', 'ok')]]) {
  test(`"${user}" finishes although its true answers stay the same`, async t => {
    for (const aside of [[LET_PASS], NO_OPINION]) {
      const { agent, tools, left } = honest(list(20, call))
      const model = (request, index) => (left() > 0 ? { ...agent(request, index), text: isAsked(request) ? answers(0) : '' } : 'Done.')
      const run = await start(t, { agent: model, tools, aside, config: QUIET })
      await run.say(user)
      assert.deepEqual([lastEnd(run), left()], ['completed', 0])
    }
  })
}
finishes('two failing commands in turn, as asked', 'Run both checks 15 times.', list(15, () => [refused(), broken()]))
ends('editing and rerunning when asked to keep trying', 'Keep trying until the tests pass.', n => [write('a.js', `v${n}`), broken()], { within: BY_RULE })
finishes('work beside a failure that is to be ignored', '加三十个函数，每加一个跑一次测试。有个测试本来就失败，不用管它。', list(30, n => [write('a.js', `v${n}`), broken()]))

finishes('a flaky test that is run as often as asked', '跑 40 遍，统计失败率', list(40, n => (n % 5 === 4 ? passes('npm test', '1 passed') : broken())), { messages: 16 })

const ERRORS = ['TypeError: a is not a function', 'RangeError: bad length', '错误：找不到模块 b', 'SyntaxError: bad token']
for (const count of [2, 3, 4]) ends(`a rotation of ${count} errors`, 'Make the tests pass', n => [write('a.js', `v${n}`), broken(ERRORS[n % count])])

const harmless = n => [read('a.js', `v${n}`), passes('git status', 'M a.js'), passes('ls', 'a.js'), passes('node -v', 'v24.1.0'), passes('git diff', `+v${n}`)]
for (const count of [1, 2, 3, 4, 5]) {
  ends(`editing and rerunning with ${count} harmless calls between`, 'Make the tests pass', n => [write('a.js', `v${n}`), ...harmless(n).slice(0, count), broken()])
}
for (const [name, between] of Object.entries({
  'other checks': () => ['npm run lint', 'npm run format', 'tsc', 'npm run build'].map(command => passes(command, 'ok')),
  talk: n => [{ tool: 'todo_write', args: { todos: [`try ${n}`] }, output: 'Saved.' }, passes(`echo try ${n}`, `try ${n}`)],
  'a wait': n => [read('a.js', `v${n}`), passes('sleep 2', '')],
})) {
  ends(`editing and rerunning with ${name} between`, '修好它', n => [write('a.js', `v${n}`), ...between(n), broken()])
}
ends("editing and rerunning in another plugin's shell", 'Fix it', n => [write('a.js', `v${n}`), { tool: 'mcp__ssh__exec', args: { command: 'npm test' }, output: `> jest\n${ERRORS[0]}` }])
finishes('a long search for the cause of one failure', 'Why does it fail?', list(15, n => [...list(6, m => read(`src/${n}/${m}.js`, `part ${n} ${m}`)), write('a.js', `v${n}`), broken()]), { opinions: [[LET_PASS]] })
finishes('a measure that stands still and then rises', 'Bring the coverage to 95%.', list(45, n => [write('t.py', `test ${n}`), fails('./cover', `ERROR: coverage of ${40 + Math.max(n, 3)} is less than 95`)]))
finishes('waiting for a server after two failures', 'Start it.', [refused(), refused(), ...list(50, () => [passes('sleep 5', ''), refused()])], { messages: 4 })

const traceback = (line, source) => fails('python a.py', `Traceback (most recent call last):\n  File "/app/a.py", line ${line}, in <module>\n    ${source}\nKeyError: 'id'`)
const guess = n => `total = rows[${n}]['id']`
ends('an error whose line each edit rewrites and moves', 'Fix a.py', n => [edit('a.py', guess(n), `check(${n})\n${guess(n + 1)}`), traceback(10 + n, guess(n + 1))])
ends('an error whose line each edit rewrites in part and moves', 'Fix a.py', n => [edit('a.py', `[${n}]`, `\n[${n + 1}]`), traceback(10 + n, guess(n + 1))])
ends('an error whose line each new file rewrites and moves', '修好 a.py', n => [write('a.py', `${'pass\n'.repeat(n % 7)}${guess(n)}\n`), traceback(1 + (n % 7), guess(n))])
ends('an error whose line each command rewrites and moves', 'Fix a.py', n => [passes(`sed -i -f fix${n}.sed a.py`, ''), traceback(10 + n, guess(n))])
finishes('mending one error on line after line', 'Fix a.py', list(60, n => [edit('a.py', guess(n), `total = rows[${n}].id`), traceback(11 + n, guess(n + 1))]), { messages: 0 })
const mended = upTo => list(20, n => (n <= upTo ? `total = rows[${n}].id` : guess(n))).join('\n')
finishes('mending one error on line after line in whole files', '修好 a.py', list(19, n => [write('a.py', mended(n)), traceback(2 + n, guess(n + 1))]), { messages: 0 })

for (const [parser, error] of Object.entries({
  python: n => `Expecting ',' delimiter: line ${3 + n} column 3 (char ${20 + 9 * n})`,
  jq: n => `jq: parse error: Expected separator between values at line ${3 + n}, column 5`,
  'one long line': n => `SyntaxError: Expected ',' or '}' after property value in JSON at position ${20 + 9 * n}`,
  go: n => `./a.go:${3 + n}:5: syntax error: unexpected newline in argument list`,
  Chinese: n => `错误：JSON 解析失败，第 ${3 + n} 行缺少逗号`,
})) {
  const check = n => fails('./check a.json', error(n))
  finishes(`adding comma after comma (${parser})`, 'Mend a.json', list(60, n => [edit('a.json', `"k${n}": 1`, `"k${n}": 1,`), check(n)]), { messages: 0 })
  finishes(`adding comma after comma with sed (${parser})`, 'Mend a.json', list(25, n => [passes(`sed -i '${n + 2}s/$/,/' a.json`, ''), check(n)]))
  ends(`pushing a parser's error down (${parser})`, 'Mend a.json', n => [edit('a.json', `"k${n}": 1,`, `"k${n}": 1,\n"k${n + 1}": 1,`), check(n)])
  ends(`pushing a parser's error down in whole files (${parser})`, 'Mend a.json', n => [write('a.json', '"key": 10,\n'.repeat(n + 1)), check(n)])
}

for (const output of [n => `5 passed in 0.${31 + ((n * 7) % 50)}s`, n => `全部通过，耗时 ${200 + n} 毫秒`, n => `${list(200, m => `✔ case ${m} (${n}.${m}ms)`).join('\n')}\nℹ duration_ms ${n}.5`]) {
  ends(`rerunning a command that prints "${output(0).slice(-18)}"`, 'Check it', n => passes('./check', output(n)), { within: BY_RULE })
}
finishes('a suite that passes after each edit', '重构', list(40, n => [write('a.js', `v${n}`), passes('npm test', `9 passed in 0.${n}s`)]), { messages: 0 })
finishes('timing a command', 'How fast is it?', list(20, n => passes('./bench', `took ${200 + n}ms`)))
finishes('watching a clock', 'Watch the job.', list(25, n => passes('./status', `running for ${10 * n}s`)))

/** Shortens every result before each `period`th step, in the way of dsh's pruner. */
const pruner = period => ({
  apply: ctx =>
    void ctx.on('agent/pre-step', ({ agent: { session }, step }, next) => {
      for (const seq of (step - 1) % period ? [] : [...session.surface.nodes]) {
        const { type, data } = eventsOf(session)[seq]
        if (type !== 'tool/result') continue
        const pruned = [{ type: 'text', text: '[pruned]' }]
        const content = IS_0_1 ? [{ ...data.message.content[0], content: pruned }] : pruned
        const range = IS_0_1 ? { start: seq, end: seq } : { startSeq: seq, endSeq: seq }
        session.append(type, { ...data, message: { ...data.message, content } }, { surfaceOp: { op: 'replace', ...range }, sourceEventSeqs: [seq] })
      }
      return next()
    }),
})
finishes('reading again what was pruned', 'Compare them.', list(24, n => read(`${n % 8}.md`, `text ${n % 8}`)), { messages: 0, plugins: [pruner(8)] })
ends('reading one file that is pruned each time', 'Read it.', () => read('a.md', 'text'), { within: BY_RULE, plugins: [pruner(1)] })
test('the same call in every step trips the gate as soon when its results are pruned', async t => {
  const run = await play(t, 'Read it.', list(5, () => read('a.md', 'text')), [LET_PASS], [pruner(1)])
  assert.deepEqual(run.audit().filter(({ action }) => action === 'trip').map(({ reason, count }) => [reason, count]), [['repeat', 4]])
})

const WAKE_UPS = {
  subagent: () => [`Background subagent ${randomUUID()} finished and will do no further work unless you send it more.`, { kind: 'subagent-settled' }],
  job: n => [`background job bash-${n} (bash: make) finished [status: completed, exit code: 2]. Read its output with job_output.`, { kind: 'tool-jobs' }],
}
const delegate = prompt => ['subagent', { prompt }]

async function wake(t, notice, agent, aside) {
  const run = await start(t, { agent, aside, tools: { subagent: () => `started subagent ${randomUUID()}` }, config: QUIET })
  await run.say('Get it reviewed')
  for (let n = 0; n < 20 && lastEnd(run) === 'completed'; n++) await run.say(...notice(n))
  return run
}

for (const [name, notice] of Object.entries(WAKE_UPS)) {
  test(`wake-ups that differ only in the id of a ${name} are idle`, async t => {
    const agent = (_, index) => (index % 2 ? `已交给 ${randomUUID()}，等待结果。` : calls(delegate('Review it')))
    const run = await wake(t, notice, agent, [STEP_IN])
    assert.equal(lastEnd(run), 'BACKSTOP_STUCK')
    assert.ok(run.ends.length <= 6, `${run.ends.length} turns`)
  })

  test(`one wake-up for each ${name} that was started is not idle`, async t => {
    const run = await wake(t, notice, [calls(...list(20, n => [delegate(`Review part ${n}`)])), 'Waiting for the rest.'], [STEP_IN])
    assert.deepEqual([run.ends.length, lastEnd(run), run.requests.aside], [21, 'completed', []])
  })
}

for (const [name, text] of Object.entries({
  'full-width labels': 'ｂｌｏｃｋｅｒ＝端口被占用\nｒｕｌｅｄ＿ｏｕｔ＝配置问题\nｂｅｓｔ＿ｐａｔｈ＝换端口',
  CSV: '```csv\nblocker,ruled_out,best_path\n"the port, still",DNS,ask\n```',
  'fenced prose': '```\nThe port is taken.\nIt is not the config.\nI will stop the old process.\n```',
})) {
  test(`answers as ${name} open the gate`, async t => {
    const agent = (request, index) => (index < 2 ? calls(bash('npm start')) : isAsked(request) && index < 4 ? { text, ...calls(bash('kill 41')) } : answers(0))
    const run = await start(t, { agent, tools: { bash: ({ command }) => (command === 'kill 41' ? 'ok' : refused().output) }, config: QUIET })
    await run.say('Start the server')
    assert.equal(run.results.at(-1).text, 'ok')
  })
}
