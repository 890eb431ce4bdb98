// What Backstop holds for each agent, counted to the byte by the allocator of a drill build.
import assert from 'node:assert/strict'
import { createRequire } from 'node:module'
import { test } from 'node:test'
import { setImmediate as tick } from 'node:timers/promises'
import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { buildDrill } from '../../testkit/drill.js'
import { bash, calls, start } from '../../testkit/loop.js'

const { path } = buildDrill('memory')
process.env.NAPI_RS_NATIVE_LIBRARY_PATH = path
const { liveBytes } = createRequire(import.meta.url)(path)
setFlagsFromString('--expose-gc')
const gc = runInNewContext('gc')

const KB = 1024
/** napi's table of live objects keeps the room that it once needed. */
const TABLE_BYTES = 256 * KB
/** The heap moves by about 1 MB without the plugin too, as V8 compiles and drops code. */
const HEAP_NOISE_BYTES = 3 * KB * KB
const REASONING = Array.from({ length: 40 }, (_, n) => `Perhaps ${(n ** 7).toString(36)} is the cause.\n`).join('')
const make = calls(bash('make'))

/** Finalizers run a tick after the collection. */
async function settled() {
  for (let round = 0; round < 3; round++) {
    gc()
    await tick()
  }
  return { native: liveBytes(), heap: process.memoryUsage().heapUsed }
}

/** By what it is asked, the model gets stuck, thinks and is cancelled, or answers. */
async function host(t) {
  const agent = ({ text, last }) => {
    if (last === 'Think') return { reasoning: REASONING, delta: REASONING.length }
    return text.includes('Build') && !last.includes('ruled_out') ? make : 'Done.'
  }
  const run = await start(t, { agent, shell: [{ stderr: 'make: *** No rule', exitCode: 2 }], config: { auditFile: '' }, maxRequests: Infinity })
  // A cancel while chunks are still on their way: dsh leaves the stream, and no finish ever comes.
  run.ctx.on('llm/stream', async function* (_, next) {
    for await (const chunk of next()) {
      if (chunk.type === 'reasoning-delta') run.ctx.agents.requireInitiator().cancel({ kind: 'user' })
      yield chunk
    }
  })
  /** Plays one turn. The adapter's record of it would keep the conversation alive. */
  const play = async (conversation, text) => {
    await conversation.say(text)
    await tick()
    for (const requests of Object.values(run.requests)) requests.length = 0
    return conversation
  }
  // The first conversation of each kind compiles patterns, which stay.
  for (const text of ['Build', 'Think', 'Hello']) await (await play(await run.spawn(), text)).dispose()
  return { run, play }
}

test('1,000 live agents cost under 7 KB each, whether stuck, cancelled or done, and disposal gives them back', async t => {
  const { run, play } = await host(t)
  const before = await settled()
  const live = []
  for (let n = 0; n < 1000; n++) live.push(await play(await run.spawn(), ['Build', 'Think', 'Hello'][n % 3]))
  const each = ((await settled()).native - before.native) / live.length
  t.diagnostic(`${Math.round(each)} native bytes for each live agent`)
  assert.ok(each < 7 * KB, `${each} bytes each`)

  while (live.length > 0) await live.pop().dispose()
  const left = (await settled()).native - before.native
  t.diagnostic(`${left} native bytes left after disposal`)
  assert.ok(left < TABLE_BYTES, `${left} bytes left`)
})

test('10,000 finished agents leave nothing behind, and pile up little between collections', async t => {
  const { run, play } = await host(t)
  const churn = async agents => {
    let peak = 0
    for (let n = 0; n < agents; n++) {
      await (await play(await run.spawn(), n % 20 === 0 ? 'Build' : n % 4 === 0 ? 'Think' : 'Hello')).dispose()
      peak = Math.max(peak, liveBytes())
    }
    return { peak, ...(await settled()) }
  }
  const early = await churn(1000)
  const late = await churn(9000)
  const [native, heap, peak] = [late.native - early.native, late.heap - early.heap, late.peak - early.native]
  t.diagnostic(`after 9,000 more: ${native} native bytes, ${heap} heap bytes; at most ${peak} native bytes awaited the collector`)
  assert.ok(native < TABLE_BYTES && heap < HEAP_NOISE_BYTES && peak < 16 * KB * KB)
})

test('one agent holds no more after 150 requests than after 20', async t => {
  const { run, play } = await host(t)
  const after = async requests => {
    for (let n = 0; n < requests; n++) await play(run, 'Hello')
    return (await settled()).native
  }
  const early = await after(20)
  assert.ok((await after(130)) - early < KB)
})
