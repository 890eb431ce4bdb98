// The installed command, over logs that the real dsh wrote.
import assert from 'node:assert/strict'
import { execFileSync, execSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { globSync, readFileSync, statSync } from 'node:fs'
import { cp } from 'node:fs/promises'
import { open } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { json, text } from 'node:stream/consumers'
import { test } from 'node:test'
import { answers, isAsked, isLastWord } from '../../testkit/agents.js'
import { reacting, RUN_TEST, scenarioNamed, SHOP } from '../../testkit/scenarios.js'
import { ROOT } from '../../scripts/lib/run.js'
import { Dsh, scratchFolder, shell, tarball, write } from '../../testkit/dsh.js'
import { CODE_MODE } from '../../testkit/host.js'
import { calls, isOpinion, read, STEP_IN } from '../../testkit/script.js'

const DRY_RUN = { gate: { dryRun: true }, breaker: { dryRun: true }, rescue: { dryRun: true }, judge: { enabled: false } }
const STEPS_IN = ['trip', 'cut', 'steer', 'rework', 'halt']

/** The command's own process, with no dsh or pnpm around it. */
const binOf = dsh => join(dsh.profileFolder, 'node_modules', 'dsh-backstop', 'plugin', 'cli.js')
const envOf = dsh => ({ ...process.env, LC_ALL: 'C', DSH_HOME: dsh.home })
const start = (dsh, args) => spawn(process.execPath, [binOf(dsh), ...args], { env: envOf(dsh) })
const reportOf = dsh => json(start(dsh, ['replay', '--json']).stdout)

/** Decisions or findings, by the facts that both have. */
const factsOf = (records, keys = []) => records.map(record => JSON.stringify(record, ['session', 'turn', 'step', 'guard', 'model', ...keys])).sort()
const interventions = dsh => dsh.audit().filter(({ action, endsTurn }) => STEPS_IN.includes(action) || endsTurn)

async function play(dsh, name, options) {
  const { task, files = {}, agent, aside } = scenarioNamed(name)
  for (const [file, content] of Object.entries(files)) write(join(dsh.workspace, file), content)
  return dsh.run(task, { agent, aside, ...options })
}

test('replay reaches the decisions that the guards made in a dry run in the real dsh', async () => {
  const dsh = await Dsh.withBackstop()
  const config = DRY_RUN
  for (const name of ['stuck', 'repetition', 'empty', 'cap', 'leak', 'unfinished', 'buried']) await play(dsh, name, { config })

  const nested = ([name, args]) => calls(['run_code', { code: `return await tools.${name}(${JSON.stringify(args)})`, description: 'Call a tool' }])
  await dsh.run('Run it in Code Mode.', { config, agent: [nested(RUN_TEST), nested(RUN_TEST), 'It fails.'], env: CODE_MODE })

  const child = reacting([...Array(3).fill(calls(read('gone.txt'))), 'It is gone.'], [])
  const parent = reacting([calls(['subagent', { description: 'Read it', prompt: 'Read gone.txt.', run_in_background: false }]), 'Gone.'], [])
  await dsh.run('Delegate this.', { config, agent: request => (request.text.includes('Delegate this.') ? parent : child)(request) })

  const dropped = { loop: '再试一次 🙂，', times: 400, delta: 3, broken: true }
  const { sessions } = await dsh.run('Say hello.', { config, agent: [{ status: 500 }, dropped, 'Hello.'] })
  await dsh.resume(sessions.at(-1).header.id, 'And again.', { config, agent: scenarioNamed('empty').agent })

  const report = await reportOf(dsh)
  const details = ['action', 'reason', 'tool', 'count', 'channel', 'at', 'length']
  assert.deepEqual(factsOf(report.findings, details), factsOf(interventions(dsh).filter(({ reason }) => reason !== 'unfinished'), details))
  assert.deepEqual(factsOf(report.candidates), factsOf(dsh.audit().filter(({ reason }) => reason === 'unfinished')))
  const sessionsOf = guard => new Set(report.findings.filter(finding => finding.guard === guard).map(({ session }) => session)).size
  assert.deepEqual([...['gate', 'breaker', 'rescue'].map(sessionsOf), report.candidates.length], [3, 2, 5, 1])
  assert.deepEqual([report.sessions, report.guardedSessions, report.skipped, report.damaged], [11, 0, [], []])
})

test('where Backstop was acting, replay and `stats` agree with the audit file on all that it did', async () => {
  const dsh = await Dsh.withBackstop({ files: SHOP })
  const aside = request => (isOpinion(request) ? STEP_IN : '1:10 2:10 3:10 4:10 5:10\nFIX: none')
  const run = (task, agent, config) => dsh.run(task, { agent, aside, config })
  const silent = { reasoning: 'There is a good deal to think about here, and little to say.' }
  const todos = [{ content: 'Write the queries', status: 'pending' }]
  const answering = (_, index) => ({ text: answers(index), calls: [shell(`node test.cjs ${index}`)] })
  const parent = [calls(['subagent', { description: 'Think', prompt: 'Think it over.' }]), 'It is under way.']

  await run('Make test.cjs pass.', [calls(RUN_TEST)])
  await run('Make test.cjs pass.', answering)
  await run('Make test.cjs pass.', [calls(RUN_TEST), 'All tests pass.'])
  await run('Count for me.', [{ loop: 'And once more, from the top. ' }])
  await run('想一想。', [silent])
  await run('Write the queries.', [calls(['todo_write', { todos }]), 'All done.', 'The queries are still to do.'])
  await run('Write it down.', [{ calls: [['write', '{"file_path":"a.txt","content":"Once upon']], finish: 'length' }, 'It is too long to write.'])
  const counting = (request, index) => (isLastWord(request) ? 'I cannot get further.' : { text: isAsked(request) ? answers(index) : '', calls: [shell(`echo ${'ab'.repeat(index + 1)}`)] })
  await run('Find the fault.', counting, { gate: { reviewSteps: 2 }, limits: { steps: 30 } })
  await run('Find the fault.', counting, { limits: { steps: 3 } })
  await run('Delegate this.', ({ text, messages }) => (text.includes('Delegate this.') ? parent[Number(messages.some(({ role }) => role === 'assistant'))] : silent))
  for (const name of ['repetition', 'write', 'letters', 'cap', 'leak', 'unfinished', 'buried']) await play(dsh, name, { config: scenarioNamed(name).config })

  const [report, done] = [await reportOf(dsh), interventions(dsh)]
  const details = ['action', 'reason', 'tool', 'channel']
  assert.deepEqual(factsOf(report.findings, details), factsOf(done, details))
  assert.equal(report.liveFindings, done.length)
  const kinds = new Set(done.map(({ guard, action }) => `${guard} ${action}`))
  assert.deepEqual([...kinds].sort(), ['breaker cut', 'breaker halt', 'gate halt', 'gate trip', 'judge rework', 'rescue give-up', 'rescue steer'])
  assert.ok(done.some(({ action, reason }) => action === 'halt' && reason === 'review'))
  const [{ falseClaims, openTodos, unfinished, limits }] = Object.values(report.models)
  assert.ok(falseClaims > 0 && openTodos > 0 && unfinished > 0 && limits > 0)

  const { ended } = await json(start(dsh, ['stats', '--json']).stdout)
  assert.deepEqual(factsOf(ended, details), factsOf(report.findings.filter(({ action, endsTurn }) => action === 'halt' || endsTurn), details))
})

test('a limit that a conversation reaches only with its subagent is found where the plugin would end the turn', async () => {
  const limits = { steps: 5 }
  const scripts = {
    parent: [calls(['subagent', { description: 'Count', prompt: 'Count to three.', run_in_background: false }]), 'It has counted.'],
    child: [...['one', 'two', 'three'].map(word => calls(shell(`echo ${word}`))), 'Done.'],
  }
  const agent = ({ text, messages }) => {
    const script = text.includes('Delegate this.') ? scripts.parent : scripts.child
    return script[messages.filter(({ role }) => role === 'assistant').length] ?? script.at(-1)
  }
  const [guarded, unguarded] = [await Dsh.withBackstop(), await Dsh.withBackstop()]
  const { stderr } = await guarded.run('Delegate this.', { agent, config: { limits } })
  assert.match(stderr, /BACKSTOP_LIMIT/)

  const { session } = await unguarded.run('Delegate this.', { agent, config: { enabled: false } })
  write(unguarded.settingsFile, JSON.stringify({ limits }))
  const { findings } = await reportOf(unguarded)
  assert.deepEqual(findings.map(({ session, reason, count }) => [session, reason, count]), [[session.header.id, 'step-limit', 5]])
})

test('run through dsh, it reads the history from before it was added, speaks the locale, and changes no log', async () => {
  const dsh = new Dsh()
  const { session } = await play(dsh, 'repetition')
  await dsh.plugin(['add', tarball()])
  const logs = join(dsh.home, 'sessions')
  const snapshot = () => globSync('**/*.*', { cwd: logs }).map(file => [file, statSync(join(logs, file)).mtimeMs, readFileSync(join(logs, file))])
  const before = snapshot()

  const line = 'plugin --profile headless exec dsh-backstop replay --since 1d'
  const { code, stdout, stderr } = await dsh.command(line.split(' '), { LC_ALL: '', LC_MESSAGES: '', LANG: 'zh_CN.UTF-8' }).exit
  assert.deepEqual([code, stderr], [0, ''])
  assert.match(stdout, new RegExp(`共读取 1 个对话[^]+熔断：[^]+${session.header.id}，第 1 回合`))
  assert.doesNotMatch(stdout, /让我再想想/)
  assert.deepEqual(snapshot(), before)
})

test("the READMEs' line works for a user of any profile, and creates none", async () => {
  const dsh = await Dsh.withBackstop({ profile: 'headless' })
  await play(dsh, 'repetition')
  // Unless told otherwise, npx starts a relative path at the nearest package above.
  write(join(dsh.workspace, 'package.json'), '{}')
  const subfolder = join(dsh.workspace, 'downloads')
  await cp(tarball(), join(subfolder, basename(tarball())))
  await cp(tarball(), join(dsh.workspace, basename(tarball())))
  const profiles = () => globSync('*', { cwd: join(dsh.home, 'profiles') })
  const before = profiles()

  const [line, inChinese] = ['README.md', 'README.zh.md'].map(file => /^\w.* dsh-backstop replay/m.exec(readFileSync(join(ROOT, file), 'utf8'))[0])
  for (const cwd of [subfolder, dsh.workspace]) {
    const env = { ...envOf(dsh), npm_config_cache: scratchFolder(), npm_config_offline: 'true' }
    assert.match(execSync(line, { cwd, env, encoding: 'utf8' }), /Read 1 conversation/)
  }
  assert.deepEqual([inChinese, profiles()], [line, before])
})

test('help and the version exit with 0, no logs with 1, and misuse with 2', async () => {
  const dsh = await Dsh.withBackstop()
  const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'))
  for (const [args, code, stream, expected] of [
    [['--version'], 0, 'stdout', `dsh-backstop ${version}\n`],
    [['replay', '--help'], 0, 'stdout', '--excerpts'],
    [['replay'], 1, 'stderr', join(dsh.home, 'sessions')],
    [['replay', '--guard', 'gates'], 2, 'stderr', 'choose gate, breaker or rescue'],
  ]) {
    const child = start(dsh, args)
    const [printed, [status]] = await Promise.all([text(child[stream]), once(child, 'close')])
    assert.ok(printed.includes(expected), printed)
    assert.equal(status, code)
  }
})

test('a closed pipe is no crash', async () => {
  const dsh = await Dsh.withBackstop()
  write(join(dsh.home, 'sessions', 'session.jsonl'), '{"type":"session","version":0,"id":"a"}\n')
  const child = start(dsh, ['replay', '--json'])
  child.stdout.destroy()
  assert.deepEqual(await Promise.all([text(child.stderr), once(child, 'close')]), ['', [0, null]])
})

/** A log that never ends. Opening it for writing returns once the command is reading it. */
function endlessLog(dsh) {
  const path = join(dsh.workspace, 'session.jsonl')
  execFileSync('mkfifo', [path])
  return path
}

test('Ctrl-C ends it in the middle of a log', { skip: process.platform === 'win32' }, async t => {
  const dsh = await Dsh.withBackstop()
  const log = endlessLog(dsh)
  const child = start(dsh, ['replay', log])
  const writer = await open(log, 'w')
  t.after(() => writer.close())
  child.kill('SIGINT')
  assert.deepEqual(await once(child, 'close'), [null, 'SIGINT'])
})

test('a terminal gets a progress bar, and then the summary', { skip: process.platform !== 'linux' }, async t => {
  const dsh = await Dsh.withBackstop()
  const env = { ...envOf(dsh), TERM: 'xterm', NODE: process.execPath, BIN: binOf(dsh), LOG: endlessLog(dsh) }
  const terminal = spawn('script', ['-qec', '"$NODE" "$BIN" replay "$LOG"', '/dev/null'], { env })
  const writer = await open(env.LOG, 'w')
  t.after(() => writer.close())
  assert.match(String(await once(terminal.stdout, 'data')), /Reading logs .*%/)
  const rest = text(terminal.stdout)
  await writer.write('{"type":"session","version":0,"id":"a"}\n').finally(() => writer.close())
  assert.match(await rest, /Read 0 conversations/)
})
