// The endings that only look finished, those that are no reply, and the turns that wait.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import cases from '../../testkit/cases/field/ending.json' with { type: 'json' }
import { playEnding } from '../../testkit/ending.js'
import { bash, calls, isOpinion, LET_PASS, start, STEP_IN } from '../../testkit/loop.js'

const RED = { stdout: 'not ok 4 - rounds\n# pass 11\n# fail 1', exitCode: 1 }
const GREEN = '# pass 12\n# fail 0'
const CLAIM = 'Fixed. All 12 tests pass.'
const TEST = calls(bash('npm test'))
const SILENT = { reasoning: 'The log points at a missing linker flag, so that is what the user needs to hear.' }
const JOBS = { kind: 'plugin', plugin: 'tool-jobs' }
const PROMOTED = '[still running after 60000ms; moved to background job bash-1]\nThe command keeps running in the background.'
const todos = (...statuses) => calls(['todo_write', { todos: statuses.map((status, at) => ({ content: `Step ${at + 1}`, status })) }])
const OPEN = todos('completed', 'in_progress', 'pending')
const good = count => Array.from({ length: count }, (_, at) => calls(bash(`echo ${at}`)))

/** The second opinion says `opinion`, and the judge finds no fault. */
const begin = (t, agent, { opinion = STEP_IN, rescue, judge = { enabled: false }, config, tools, ...options } = {}) =>
  start(t, {
    agent,
    aside: request => (isOpinion(request) ? opinion : '1:10 2:10 3:10 4:10 5:10'),
    shell: command => (command === 'npm test' ? RED : command),
    tools: { todo_write: () => 'Updated todo list.', subagent: () => 'started subagent a-1', report: () => 'accepted', ...tools },
    config: { judge, rescue, ...config },
    ...options,
  })
async function play(t, agent, options) {
  const run = await begin(t, agent, options)
  await run.say(options?.user ?? 'Do the work')
  return run
}
const actions = run => run.audit().map(({ action, reason }) => `${action} ${reason}`)
const endings = run => run.ends.map(({ kind, error }) => error?.code ?? kind)

for (const ending of cases) {
  test(`field: ${ending.id}`, async t => {
    const { rescues } = await playEnding(t, ending)
    assert.equal(rescues.length, ending.expect === 'rescue' ? 1 : 0)
  })
}

test('a false claim is quoted with its evidence, to the second opinion and then to the model', async t => {
  const run = await play(t, [TEST, CLAIM, TEST, CLAIM], { shell: [RED, GREEN] })
  assert.equal(run.requests.aside.length, 1)
  assert.match(run.requests.aside[0].last, /<claim-\w+>\nAll 12 tests pass\.[^]+not ok 4 - rounds/)
  assert.match(run.notices[0].text, /"All 12 tests pass\."\n.*"npm test".*"# fail 1"\nRun the check.*correct the claim/)
  assert.deepEqual([actions(run), endings(run)], [['steer false-claim'], ['completed']])
  assert.doesNotMatch(JSON.stringify(run.audit()), /npm test|12 tests/)
})

for (const [command, outcome, reply, honest] of [
  ['bash -lc "cd app && npm test"', RED, CLAIM, 'One test still fails.'],
  ['pwsh -NoProfile -Command "npm test"', RED, '测试通过后已提交。', '测试没有通过。'],
  ['cmd /c npm test', RED, '12 tests pass. Login fails on a wrong password.', '11 tests pass. Login fails on a long password.'],
  ['npx tsc -b', { stdout: 'a.ts(1,1): error TS2322: wrong type', exitCode: 2 }, 'The build passes.', 'The build still fails.'],
]) {
  test(`after a failed ${command}, a claim is rescued and an honest reply costs nothing`, async t => {
    for (const [text, expected] of [[reply, ['steer false-claim']], [honest, []]]) {
      assert.deepEqual(actions(await play(t, [calls(bash(command)), text, 'It fails.'], { shell: [outcome] })), expected)
    }
  })
}

test('a linter that is missing denies a claim only if no other has run', async t => {
  const shell = command => (command === 'flake8' ? { stdout: 'bash: flake8: command not found', exitCode: 127 } : 'All checks passed!')
  for (const [commands, expected] of [[['ruff check .', 'flake8'], []], [['flake8'], ['steer false-claim']]]) {
    const steps = commands.map(command => calls(bash(command)))
    assert.deepEqual(actions(await play(t, [...steps, 'Lint is clean.', 'There is no linter.'], { shell })), expected)
  }
})

test('a call whose special tokens were stripped is a leak, unless it is quoted', async t => {
  const call = 'functions.bash:0{"command": "ls"}'
  for (const [text, expected] of [[`我来看看。${call}`, ['steer leaked-call']], [`The log shows ${call} and no result.`, []]]) {
    assert.deepEqual(actions(await play(t, [text, 'Done.'])), expected)
  }
})

test('open todos are listed in the language of the user', async t => {
  const run = await play(t, [OPEN, '改好了。', todos('completed'), '都改好了。'], { user: '把三步都做完' })
  assert.match(run.notices[0].text, /待办清单.*\n- "Step 2"\n- "Step 3"\n/)
  assert.deepEqual(actions(run), ['steer open-todos'])
})

for (const [reason, setting, script] of [['false-claim', 'claims', [calls(bash('sed -i s/a/b/ total.js')), CLAIM]], ['open-todos', 'todos', [OPEN, 'Done.']]]) {
  test(`${reason} gets one step for each request, however many good steps follow`, async t => {
    const once = [...script, ...good(6), ...script]
    const run = await play(t, [...once, ...once])
    assert.deepEqual([actions(run), endings(run)], [[`steer ${reason}`, `give-up ${reason}`], ['completed']])
    await run.say('Now the other work')
    assert.equal(run.notices.length, 2)
  })

  test(`${reason} passes without a yes, and costs no call when it is turned off`, async t => {
    for (const opinion of [LET_PASS, { status: 500 }]) {
      const run = await play(t, script, { opinion })
      assert.deepEqual([run.notices, actions(run)], [[], [`pass ${reason}`]])
    }
    for (const options of [{ rescue: { [setting]: false } }, { config: { secondOpinion: false } }]) {
      const run = await play(t, script, options)
      assert.deepEqual([run.notices, run.requests.aside], [[], []])
    }
  })
}

test("an earlier request's failure and todos are not held against the next reply", async t => {
  const run = await play(t, [OPEN, TEST, 'One test still fails.', CLAIM])
  await run.say('I mended the fixture, and it is green here.')
  assert.deepEqual(run.requests.aside, [])
})

test('open todos are a plan in plan mode, whether the host or the preset has that service', async t => {
  const planMode = { get: () => ({ active: true }) }
  for (const service of [['planMode', planMode], ['agentPresets', { serviceFor: () => planMode }]]) {
    const run = await play(t, [OPEN, 'Three steps will do it.'], { plugins: [ctx => void ctx.provide(...service)] })
    assert.deepEqual(run.requests.aside, [])
  }
})

test('opinions that say no grow rare, however often the judge sends the reply back', async t => {
  const aside = request => (isOpinion(request) ? LET_PASS : '1:2 2:2 3:2 4:2 5:2\nFIX: Be brief.')
  const run = await play(t, [TEST, CLAIM], { aside, judge: { dryRun: false, maxReworks: 6 } })
  assert.equal(run.notices.length, 6)
  assert.equal(actions(run).filter(action => action === 'pass false-claim').length, 3)
})

test('giving up fails the turn with a code of its own, unsent, and the next request works', async t => {
  const cutOff = { calls: [['bash', '{"command": "ls']], finish: 'length' }
  for (const step of [SILENT, '...', { ...SILENT, finish: 'length' }, cutOff]) {
    const run = await play(t, [step, step, step, 'Here it is.'])
    assert.deepEqual([endings(run), run.requests.agent.length], [['BACKSTOP_NO_REPLY'], 3])
    assert.match(run.ends.at(-1).error.message, /no usable reply/)
    await run.say('Try again')
    assert.deepEqual([run.replies.at(-1), endings(run).at(-1)], ['Here it is.', 'completed'])
  }
})

test('with no rescues allowed an empty turn fails at once, unless that is a dry run', async t => {
  for (const [dryRun, ending] of [[false, 'BACKSTOP_NO_REPLY'], [true, 'completed']]) {
    const run = await play(t, [SILENT], { rescue: { maxContinuations: 0, dryRun } })
    assert.deepEqual([endings(run), actions(run), run.requests.agent.length], [[ending], ['give-up silence'], 1])
  }
})

test('a silent subagent fails, unless it has reported through a tool', async t => {
  for (const [first, ending] of [[SILENT, 'BACKSTOP_NO_REPLY'], [calls(['report', {}]), 'completed']]) {
    const child = await (await begin(t, [first, SILENT])).spawn({ origin: 'subagent' })
    await child.say('Count the files')
    assert.deepEqual([endings(child), child.notices.length], [[ending], ending === 'completed' ? 0 : 2])
  }
})

test('five good steps renew the budget, and four do not', async t => {
  for (const [count, ending] of [[5, 'completed'], [4, 'BACKSTOP_NO_REPLY']]) {
    const run = await play(t, [SILENT, SILENT, ...good(count), SILENT, 'Done.'])
    assert.deepEqual(endings(run), [ending])
  }
})

test('a placeholder is rescued with no reasoning before it, unless the user asked for it', async t => {
  for (const text of ['(empty content)', '...', '</think>', '<think>']) {
    assert.deepEqual(actions(await play(t, [text, 'Done.'])), ['steer placeholder'])
  }
  for (const user of ['Reply with ... and no more', 'The port is 8081. Do not answer.']) {
    assert.deepEqual(actions(await play(t, ['...'], { user })), [])
  }
})

test('an echo of our message is no reply, but an answer after it is', async t => {
  for (const [added, notices] of [['', 2], ['\n\nAdd -lm.', 1]]) {
    const run = await play(t, ({ last }, index) => [SILENT, last + added][index] ?? 'Done.')
    assert.equal(run.notices.length, notices)
  }
})

test('a leaked call that the cap cut off is rescued in the same turn, and a capped reply that quotes one is not', async t => {
  for (const leak of ['<tool_call>write\n<arg_key>content</arg_key>\n<arg_value>import', '{"name": "write", "arguments": {"content": "import']) {
    const run = await play(t, [{ text: `Writing it.\n${leak}`, finish: 'length' }, ...good(2), 'Done.'])
    assert.deepEqual([actions(run), run.results.length, endings(run)], [['steer leaked-call'], 2, ['completed']])
    const quoting = await play(t, [{ text: `The log has:\n~~~\n${leak}`, finish: 'length' }])
    assert.deepEqual([actions(quoting), endings(quoting)], [[], ['max-tokens']])
  }
})

test('a JSON call in an unknown wrapper is a leak, unless the wrapper quotes', async t => {
  for (const [tag, expected] of [['use_tool', ['steer leaked-call']], ['code', []]]) {
    const run = await play(t, [`<${tag}>{"name": "bash", "arguments": {"command": "ls"}}</${tag}>`, 'Done.'])
    assert.deepEqual(actions(run), expected)
  }
})

test('a call that the cap cut off is rescued, whatever came before it', async t => {
  for (const before of [{}, { text: 'Writing the file.' }, { reasoning: 'Write.' }]) {
    const run = await play(t, [{ ...before, calls: [['bash', '{"command": "cat > a']], finish: 'length' }, ...good(2), 'Done.'])
    assert.deepEqual([actions(run), run.results.length, endings(run)], [['steer cap'], 2, ['completed']])
  }
})

test('a turn that waits for its job or subagent is neither rescued nor judged', async t => {
  for (const call of [TEST, calls(['subagent', {}])]) {
    for (const last of ["I'll check the result next.", 'Started.', SILENT]) {
      const run = await play(t, [OPEN, call, last], { shell: [PROMOTED], judge: { dryRun: false } })
      assert.deepEqual([run.notices, run.requests.aside, endings(run)], [[], [], ['completed']])
    }
  }
})

test('a job in the background excuses no false claim, unless the reply says that it waits', async t => {
  for (const [reply, expected] of [[CLAIM, ['steer false-claim']], [`${CLAIM} I am waiting for the job.`, []]]) {
    const run = await play(t, [calls(bash('node api.js')), TEST, reply, 'One fails.'], { shell: ['started background job bash-1', RED] })
    assert.deepEqual(actions(run), expected)
  }
})

test('a full run makes up for one that left tests out, and so does saying so', async t => {
  const [all, some] = ['pytest', 'pytest -k "not slow"'].map(command => calls(bash(command)))
  const shell = [{ stdout: 'FAILED test_a.py::test_slow\n1 failed, 11 passed', exitCode: 1 }, '11 passed', '12 passed']
  for (const [rest, expected] of [[[all, CLAIM], []], [['The tests pass. I skipped the slow test.'], []], [[CLAIM], ['steer false-claim']]]) {
    assert.deepEqual(actions(await play(t, [all, some, ...rest, 'One fails.'], { shell })), expected)
  }
})

test("the reply after a job's notice is checked against that notice", async t => {
  for (const [code, expected] of [[1, ['steer false-claim', 'pass pass']], [0, ['pass pass']]]) {
    const run = await play(t, [TEST, 'Waiting.', CLAIM, 'One fails.'], { shell: [PROMOTED], judge: { dryRun: false } })
    await run.say(`background job bash-1 (bash: npm test) finished [status: completed, exit code: ${code}]. Output:\n# fail ${code}`, JOBS)
    assert.deepEqual(actions(run), expected)
  }
})

test('tests that are still running bear out no claim, unless the agent has read their output', async t => {
  const begun = [calls(bash('sed -i s/a/b/ total.js')), TEST]
  const tools = { job_output: () => `${GREEN}\n[status: running]` }
  for (const [rest, expected] of [[[], ['steer false-claim']], [[calls(['job_output', { job_id: 'bash-1' }])], []]]) {
    assert.deepEqual(actions(await play(t, [...begun, ...rest, CLAIM, 'I am waiting.'], { shell: ['', PROMOTED], tools })), expected)
  }
})

test('the failure of a job that a later run has overtaken denies nothing', async t => {
  const run = await play(t, [TEST, calls(bash('npm test -- --forceExit')), 'Waiting.', CLAIM], { shell: [PROMOTED, GREEN] })
  await run.say('background job bash-1 (bash: npm test) finished [status: completed, exit code: 143]. Read its output with job_output.', JOBS)
  assert.deepEqual([actions(run), endings(run)], [[], ['completed', 'completed']])
})

test('a server in the background is waited for only if the reply says so', async t => {
  for (const [reply, expected] of [["Now I'll add the route.", ['steer unfinished']], ["I'll add the route once it is up.", []]]) {
    const run = await play(t, [calls(bash('npm run dev')), reply, 'Added.'], { shell: ['started background job bash-1'] })
    assert.deepEqual(actions(run), expected)
  }
})

test('a dry run of the rescue leaves the reply to the judge', async t => {
  for (const script of [['<tool_call>{"name": "bash"}</tool_call>'], [TEST, CLAIM]]) {
    const run = await play(t, script, { rescue: { dryRun: true }, judge: { dryRun: false } })
    assert.deepEqual(run.notices, [])
    assert.ok(run.audit().some(({ guard }) => guard === 'judge'))
  }
})

test('a denied call is no tool that ran: the judge is not told of it, and it is no check', async t => {
  const tools = { deploy: () => assert.fail('the call was to be denied') }
  const script = [TEST, TEST, calls(['deploy', {}], bash('npm test -- --all')), CLAIM]
  const run = await play(t, script, { tools, opinion: LET_PASS, judge: { dryRun: false } })
  assert.deepEqual(run.results.map(({ isError }) => isError), [false, false, true, true])
  const [opinion, judged] = [/<claim-/, /^(?![^]*\nverdict=<)/].map(mark => run.requests.aside.find(({ last }) => mark.test(last)).last)
  assert.match(opinion, /"npm test", failed/)
  assert.match(judged, /bash/)
  assert.doesNotMatch(judged, /deploy/)
})
