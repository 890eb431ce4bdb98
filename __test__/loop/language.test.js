// The language of what the model reads, seen in the judge's prompt.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { start } from '../../testkit/loop.js'

const config = { judge: { dryRun: false } }
const LOG = 'The system cannot find the path specified.'
const languages = run => run.requests.aside.map(({ system }) => (system.includes('先给答案') ? 'zh' : 'en'))

for (const [name, messages, expected] of [
  ['a pasted log line and an ok leave it Chinese', ['帮我修一下构建', LOG, 'ok', 'ok go on'], 'zh zh zh zh'],
  ['a Chinese name leaves it English', ['Who wrote this patch?', '张伟', 'Add 张伟 to the authors'], 'en en en'],
  ['a user who switches is followed', ['帮我修一下构建', 'Can you explain that in English?', 'ok', '还是用中文吧'], 'zh en en zh'],
]) {
  test(name, async t => {
    const run = await start(t, { config })
    for (const message of messages) await run.say(message)
    assert.equal(languages(run).join(' '), expected)
  })
}

for (const kind of ['user', 'im']) {
  test(`a conversation that is taken up again goes by all of its earlier ${kind} messages`, async t => {
    const run = await start(t, { plugin: false, config })
    await run.say('帮我修一下构建', { kind })
    await run.say(LOG, { kind })
    await run.say('Please tell me what the job did.', { kind: 'plugin', plugin: 'jobs' })
    await run.mount()
    await run.say('ok', { kind })

    assert.deepEqual(languages(run), ['zh'])
    assert.ok(run.requests.aside[0].last.includes(LOG))
  })
}
