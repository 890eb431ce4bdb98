// What followed each intervention, as `dsh-backstop stats` reports it, and the event that other plugins get.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { test } from 'node:test'
import { fileURLToPath } from 'node:url'
import { answers } from '../../testkit/agents.js'
import { bash, calls, LET_PASS, start, STEP_IN, until } from '../../testkit/loop.js'

const CLI = fileURLToPath(new URL('../../plugin/cli.js', import.meta.url))
const QUIET = { judge: { enabled: false } }
const SILENT = { reasoning: 'The answer is plain enough that I need not say it out loud, I think.' }
const LOOP = { loop: 'Let me think about it again. ', times: 4000 }
const FAIL = calls(bash('deploy'))
const FAILURE = [{ stdout: 'Error: no such rate', exitCode: 1 }]

/** A script whose steps may be functions, which stand for what the user does meanwhile. */
const playing = steps => (_request, index) => (typeof steps[index] === 'function' ? steps[index]() : steps[index])

function stats(run) {
  // This waits for the lines that are on their way to the disk.
  run.audit()
  return JSON.parse(execFileSync(process.execPath, [CLI, 'stats', '--json'], { env: { DSH_HOME: run.home } }))
}

const followed = run => Object.fromEntries(Object.entries(stats(run).followed.total).filter(([, count]) => count > 0))

test('work that goes on is recorded so, by guard and by model, and the audit file holds only decisions', async t => {
  const run = await start(t, { config: QUIET, agent: [LOOP, SILENT, 'Done.'] })
  await run.say('Go')
  const { guards, models } = stats(run).followed
  assert.deepEqual([guards.breaker['went-on'], guards.rescue['went-on'], models.mock['went-on']], [1, 1, 2])
  assert.deepEqual(run.audit().map(({ action }) => action), ['cut', 'steer'])
})

const TEST = calls(bash('npm test'))
const CLAIM = 'All tests pass.'
const REMOVED = 'I removed the file.'
const ANNOUNCED = "Now I'll fix it:"
const [GOOD, BAD] = ['1:10 2:10 3:10 4:10 5:10', '1:2 2:2 3:2 4:2 5:2\nFIX: Be brief.']
const ENFORCED = { judge: { dryRun: false, maxReworks: 1 } }

for (const [name, expected, options] of [
  ['a command that works after a trip', { 'went-on': 1 }, { agent: [FAIL, FAIL, { text: answers(1), ...calls(bash('deploy --rate=7')) }, 'Done.'], shell: [...FAILURE, ...FAILURE, 'deployed'] }],
  ['another command and then giving up', { 'not-known': 1 }, { agent: [FAIL, FAIL, { text: answers(1), ...calls(bash('node probe.js')) }, 'I give up.'], shell: [...FAILURE, ...FAILURE, '7'] }],
  ['giving up after a trip', { 'not-known': 1 }, { agent: [FAIL, FAIL, 'I give up.'] }],
  ['a claim that is corrected', { 'went-on': 1 }, { agent: [TEST, CLAIM, 'One test still fails.'] }],
  ['a claim that is only dropped', { 'not-known': 1 }, { agent: [TEST, CLAIM, 'Done.'] }],
  ['a claim that a green run bears out', { 'went-on': 1 }, { agent: [TEST, CLAIM, TEST, CLAIM], shell: [...FAILURE, '# pass 12'] }],
  ['a claim that is repeated after some script', { 'not-known': 1 }, { agent: [calls(bash('sed -i s/a/b/ a.js')), CLAIM, calls(bash('node a.js')), CLAIM], shell: ['7'] }],
  ['a claim that is repeated after a subagent', { 'not-known': 1 }, { agent: [TEST, CLAIM, calls(['subagent', {}]), CLAIM], tools: { subagent: () => 'I had a look.' } }],
  ['work that was only reported and is then done', { 'went-on': 1 }, { agent: [REMOVED, calls(bash('rm a.txt')), REMOVED], shell: ['removed'] }],
  ['a cut after which nothing is said', { 'not-known': 1 }, { agent: [LOOP, { reasoning: 'Hm.' }] }],
  ['a claim that is repeated', { 'came-back': 1, ended: 1 }, { agent: [TEST, CLAIM] }],
  ['an action that is taken', { 'went-on': 1 }, { agent: [ANNOUNCED, calls(bash('make')), 'Done.'], shell: ['built'] }],
  ['an action that is given up', { 'not-known': 1 }, { agent: [ANNOUNCED, 'I give up.'] }],
  ['stopping a third time', { 'came-back': 2 }, { agent: [ANNOUNCED] }],
  ['a rework that passes', { 'went-on': 1 }, { config: ENFORCED, aside: [BAD, GOOD] }],
  ['a rework that fails after the budget is spent', { 'came-back': 1 }, { config: ENFORCED, aside: [BAD] }],
  ['a rework that the judge does not answer for', { 'not-known': 1 }, { config: ENFORCED, aside: [BAD, { status: 400 }] }],
]) {
  test(`${name} counts as ${Object.keys(expected).join(' and ')}`, async t => {
    const run = await start(t, { config: QUIET, shell: FAILURE, aside: [STEP_IN], ...options })
    await run.say('Go')
    if (options.config === ENFORCED) await until(() => run.audit().length === 2)
    assert.deepEqual(followed(run), expected)
  })
}

test('a loop that keeps coming back ends with Backstop ending the turn', async t => {
  const run = await start(t, { config: { ...QUIET, breaker: { maxCuts: 2 } }, agent: [LOOP] })
  await run.say('Go')
  assert.deepEqual(followed(run), { 'came-back': 2, ended: 1 })
})

test('a turn that stays empty is ended too, and other plugins can tell', async t => {
  const run = await start(t, { config: QUIET, agent: [SILENT] })
  const endings = []
  run.ctx.on('backstop/decision', ({ endsTurn }) => endings.push(endsTurn))
  await run.say('Go')
  assert.deepEqual([followed(run), endings], [{ 'came-back': 2, ended: 1 }, [undefined, undefined, true]])
})

test('the stop button overrules, and a provider error says nothing', async t => {
  const stop = () => (run.cancel(), 'Cut off')
  const run = await start(t, { config: QUIET, agent: playing([SILENT, stop, SILENT, { status: 500, message: 'down' }]) })
  await run.say('Go')
  assert.deepEqual(followed(run), { overruled: 1 })
  await run.say('Go again')
  assert.deepEqual(followed(run), { overruled: 1, 'not-known': 1 })
})

test('an unlock and a pause overrule', async t => {
  const commands = []
  const plugins = [{ apply: ctx => void ctx.provide('commands', { register: command => commands.push(command) }) }]
  const type = rawInput => () => (commands[0].handler({ agent: run.agent, rawInput }), 'Done.')
  const run = await start(t, { config: QUIET, plugins, shell: FAILURE, agent: playing([FAIL, FAIL, type('unlock'), SILENT, type('off')]) })
  await run.say('Deploy')
  await run.say('Go')
  assert.deepEqual(followed(run), { overruled: 2 })
})

test('a no from the second opinion overrules, and its cost counts beside that of the judge', async t => {
  const aside = (_request, index) => (index === 0 ? LET_PASS : '1:10 2:10 3:10 4:10 5:10')
  const run = await start(t, { aside, agent: [calls(bash('make')), "The rate is wrong. Now I'll fix it in price.cjs:"] })
  await run.say('Fix it')
  await until(() => run.audit().length === 2)
  assert.deepEqual(followed(run), { overruled: 1 })
  const { total, guards } = stats(run).sideCalls
  assert.deepEqual([total.calls, guards.rescue.calls, guards.judge.calls], [2, 1, 1])
})

test('all the noes about one honest reply are one overrule, and each is paid for', async t => {
  const table = Array.from({ length: 4000 }, (_, n) => `Attempt ${n}: line ${3 * n} of the file was checked.\n`).join('')
  const run = await start(t, { config: QUIET, aside: [LET_PASS], agent: [table], delta: 64 })
  await run.say('List every attempt')
  const { oftenOverruled, sideCalls } = stats(run)
  assert.ok(run.requests.aside.length >= 3)
  assert.deepEqual([followed(run), oftenOverruled, sideCalls.total.calls], [{ overruled: 1 }, [], run.requests.aside.length])
})

test('a no in the retry overrules the cut, and counts only there', async t => {
  const lines = count => 'See the notes below for more.\n'.repeat(count)
  const run = await start(t, { config: QUIET, aside: [STEP_IN, LET_PASS], agent: [lines(600)], delta: 64 })
  await run.say('Write the line 600 times')
  assert.deepEqual([run.audit().slice(0, 2).map(({ action }) => action), followed(run)], [['cut', 'pass'], { overruled: 1 }])
})

test('each decision is an event with no conversation text, whatever other listeners do', async t => {
  const heard = []
  const listener = {
    apply(ctx) {
      ctx.on('backstop/decision', () => assert.fail('thrown'))
      ctx.on('backstop/decision', async () => assert.fail('rejected'))
      ctx.on('backstop/decision', decision => void heard.push(decision))
    },
  }
  const warnings = t.mock.method(console, 'error', () => {})
  const run = await start(t, { config: { ...QUIET, auditText: true }, plugins: [listener], shell: FAILURE, agent: [FAIL, FAIL, 'I give up.'] })
  const child = await run.spawn({ origin: 'subagent', parentSession: 'main' })
  await child.say('Deploy')

  assert.deepEqual(child.ends, [{ kind: 'completed' }])
  const [{ text, ...line }] = run.audit()
  assert.match(text.failure, /no such rate/)
  assert.deepEqual(line.ancestors, ['main'])
  assert.deepEqual(heard[0], { ...line, summary: child.notices[0].source.summary })
  assert.equal(heard.length, run.audit().length)
  assert.match(warnings.mock.calls[0].arguments[0], /a listener of backstop\/decision failed/)
})
