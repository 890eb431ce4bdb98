// What the host does without Backstop: the facts that the guards are built on.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { importDsh } from '../../testkit/host.js'
import { bash, calls, edit, message, read, start, until } from '../../testkit/loop.js'

test('a shell that exits non-zero is no tool error, but an edit of an unread file is', async t => {
  const change = edit('a.txt', 'one', 'two')
  const run = await start(t, {
    plugin: false,
    agent: [calls(bash('make')), calls(change), calls(read('a.txt')), calls(change), 'Done.'],
    shell: [{ stderr: 'boom', exitCode: 2 }],
    files: { 'a.txt': 'one\n' },
  })
  await run.say('build it')

  assert.deepEqual(run.results.map(result => result.isError), [false, true, false, false])
  assert.equal(run.requests.agent[1].last, '[stderr]\nboom\n[exit code: 2]')
  assert.equal(run.files['a.txt'], 'two\n')
  assert.deepEqual(run.ends, [{ kind: 'completed' }])
})

test('a turn of reasoning alone completes with nothing said', async t => {
  const run = await start(t, { plugin: false, agent: [{ reasoning: 'Let me think.' }] })
  await run.say('hello')

  assert.deepEqual(run.replies, [''])
  assert.deepEqual(run.ends, [{ kind: 'completed' }])
})

test('a steer after the output cap ends the turn at the next tool call', async t => {
  const run = await start(t, { plugin: false, agent: [{ reasoning: 'Hmm', finish: 'length' }, calls(bash('ls')), 'Done.'] })
  const stop = run.ctx.on('agent/turn-stopping', ({ agent }) => {
    stop()
    agent.steer(message('go on'))
  })
  await run.say('hello')

  assert.equal(run.requests.agent.length, 2)
  assert.deepEqual(run.ends, [{ kind: 'max-tokens' }])
})

test('a cancel closes the stream of a subagent and leaves its parent alone', async t => {
  const run = await start(t, { plugin: false, agent: [{ text: 'Half', hang: true }] })
  const child = await run.spawn({ origin: 'subagent' })
  const turn = child.say('hello')
  await until(() => run.requests.agent[0]?.sent)
  child.cancel()
  await turn

  assert.equal(child.agent.session.header.origin, 'subagent')
  assert.ok(run.requests.agent[0].closedEarly)
  assert.deepEqual([child.ends[0].kind, run.ends], ['aborted', []])
})

test("dsh's own reminder speaks at the third identical call and blocks nothing", async t => {
  const again = calls(bash('ls'))
  const run = await start(t, { plugin: false, plugins: [await importDsh('dsh-repeat-tool-reminder')], agent: [again, again, again, again, 'Done.'] })
  await run.say('hello')

  assert.match(run.requests.agent[3].last, /repeating the exact same tool call/)
  assert.ok(run.results.every(result => !result.isError))
})
