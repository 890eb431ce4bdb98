// A client that closes dsh right after a turn, while a dry run's verdict is still on its way.
import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { test } from 'node:test'
import { promisify } from 'node:util'
import { readAudit } from '../../testkit/record.js'

const LOOP = new URL('../../testkit/loop.js', import.meta.url)
const CALLED = 'await until(() => run.requests.aside.length > 0)'

/** Runs one turn in a process of its own, which then does `closing` and exits. */
async function auditAfter(t, aside, closing) {
  const folder = mkdtempSync(join(tmpdir(), 'backstop-closing-'))
  t.after(() => rmSync(folder, { recursive: true, force: true }))
  const auditFile = join(folder, 'audit.jsonl')
  const client = `
    import { start, until } from ${JSON.stringify(LOOP)}
    const run = await start({ after() {} }, ${JSON.stringify({ agent: ['Paris.'], aside: [aside], config: { auditFile } })})
    await run.say('What is the capital of France?')
    ${closing}
    process.exit(0)`
  const env = { ...process.env, TMPDIR: folder, TEMP: folder }
  const { stderr } = await promisify(execFile)(process.execPath, ['--input-type=module', '--eval', client], { env })
  assert.doesNotMatch(stderr, /backstop/i)
  return readAudit(auditFile).map(({ reason, finish, calls }) => [reason, finish, calls])
}

for (const [how, closing] of Object.entries({ exits: CALLED, 'disposes of dsh and exits': `${CALLED}; await run.ctx.fiber.dispose()` })) {
  test(`the judge's call is recorded as cut short when the client ${how}`, async t => {
    assert.deepEqual(await auditAfter(t, { hang: true }, closing), [['unavailable', 'aborted', 1]])
  })
}

test('a client that exits at once pays for no call', async t => {
  assert.deepEqual(await auditAfter(t, { hang: true }, ''), [['unavailable', 'aborted', 0]])
})

test('a verdict that came in time is recorded once', async t => {
  const audit = await auditAfter(t, '1:10 2:10 3:10 4:10 5:10', 'await until(() => run.audit().length > 0)')
  assert.deepEqual(audit, [['pass', 'stop', 1]])
})
