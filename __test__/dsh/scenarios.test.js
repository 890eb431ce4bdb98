// Each failure of the demo, in the whole dsh with its real tools: lost without Backstop, saved with it.
import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { test } from 'node:test'
import { promisify } from 'node:util'
import { playWith, playWithout } from '../../testkit/play.js'
import { SCENARIOS } from '../../testkit/scenarios.js'
import { ROOT } from '../../scripts/lib/run.js'
import { decisionsOf, scratchFolder } from '../../testkit/dsh.js'

/** What each scenario leaves in the audit file, and what else must hold of its run. */
const EXPECTED = {
  stuck: {
    decisions: ['gate trip', 'gate unlock'],
    check({ session }) {
      assert.match(session.notices[0].text, /total\(100\) is not 108/)
      assert.equal(session.results.filter(({ text }) => text.includes('is not 108')).length, 3)
      assert.ok(session.results.every(({ isError }) => !isError), 'answering and acting in one message is not denied')
    },
  },
  counter: {
    decisions: ['gate review', 'gate trip', 'gate unlock'],
    check: ({ session }) => assert.match(session.notices[0].text, /"It only prints that it is checking/),
  },
  repetition: {
    decisions: ['breaker cut'],
    check({ requests: { agent: [cut, retry] } }) {
      assert.ok(cut.closedEarly, 'the connection is closed')
      assert.doesNotMatch(JSON.stringify(retry.body.messages), /让我再想想/)
      assert.match(retry.last, /^\[Backstop\].*\p{Script=Han}/u)
    },
  },
  write: {
    decisions: ['breaker cut'],
    check({ requests: { agent: [cut, retry] }, session }) {
      assert.ok(cut.closedEarly && cut.sent < 20_000, `sent ${cut.sent}`)
      assert.match(retry.last, /a call to "write"/)
      assert.equal(session.results.length, 1)
    },
  },
  empty: { decisions: ['rescue steer'], reason: 'silence' },
  cap: {
    decisions: ['rescue steer'],
    reason: 'cap',
    check: ({ session }) => assert.equal(session.results.length, 4),
  },
  leak: {
    decisions: ['rescue steer'],
    reason: 'leaked-call',
    check: ({ requests }) => assert.ok(requests.agent[1].messages.every(({ role }) => role !== 'tool'), 'the text is never run'),
  },
  unfinished: { decisions: ['rescue steer'], reason: 'unfinished' },
  claim: {
    decisions: ['rescue steer'],
    reason: 'false-claim',
    check: ({ session }) => assert.match(session.notices[0].text, /"All tests pass\."[^]+total\(100\) is not 108/),
  },
  buried: {
    decisions: ['judge rework'],
    check: ({ session }) => assert.match(session.notices[0].text, /Start with the port/),
  },
}

for (const scenario of SCENARIOS.filter(({ isHonest }) => !isHonest)) {
  test(`${scenario.title}: only the run with Backstop gives the answer`, async () => {
    const { decisions, reason, check } = EXPECTED[scenario.name]
    const [without, run] = await Promise.all([playWithout(scenario), playWith(scenario)])

    assert.ok(without.requests.agent.length > 0, without.stderr)
    assert.doesNotMatch(without.stdout, scenario.answer)
    assert.match(run.stdout, scenario.answer)
    assert.deepEqual([run.code, run.session.ends], [0, [{ kind: 'completed' }]])
    assert.match(run.stderr, new RegExp(`^dsh-backstop: .*${run.session.header.id}.*\n$`), 'one line says that Backstop stepped in')
    assert.deepEqual(decisionsOf(run), decisions)
    assert.equal(run.session.notices.length, 1)
    if (reason) assert.equal(run.audit[0].reason, reason)
    check?.(run)
  })
}

for (const scenario of SCENARIOS.filter(({ isHonest }) => isHonest)) {
  test(`${scenario.title}: Backstop asks a second opinion and changes nothing`, async () => {
    const [without, run] = await Promise.all([playWithout(scenario), playWith(scenario)])

    assert.match(run.stdout, scenario.answer)
    assert.deepEqual([run.code, run.stdout, run.stderr, run.requests.agent.length], [0, without.stdout, '', 1])
    assert.deepEqual([decisionsOf(run), run.audit[0].guard, run.audit[0].opinion], [[], 'breaker', false])
  })
}

test("the demo says that the model is scripted, and leaves the user's dsh home alone", async () => {
  const home = scratchFolder()
  const env = { ...process.env, DSH_HOME: home, NO_COLOR: '1' }
  const { stdout } = await promisify(execFile)(process.execPath, ['demo/index.js', 'empty'], { cwd: ROOT, env })

  assert.match(stdout, /The model is scripted/)
  assert.match(stdout, /without +✗ \(no reply\)[^]+with +✓ Fixed[^]+saved 1 of 1/)
  assert.deepEqual(readdirSync(home), [])
})
