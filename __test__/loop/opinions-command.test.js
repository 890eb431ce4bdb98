// `npm run try:opinions`, against a scripted endpoint.
import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { test } from 'node:test'
import { fileURLToPath } from 'node:url'
import { SITUATIONS } from '../../opinions/situations/index.js'
import { opinionText, STEP_IN } from '../../testkit/script.js'

const MAIN = fileURLToPath(new URL('../../opinions/main.js', import.meta.url))

const command = (args, env) =>
  new Promise(resolve => {
    const options = { env: { ...process.env, OPINION_URL: '', OPINION_KEY: '', ...env } }
    execFile(process.execPath, [MAIN, ...args], options, (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr }))
  })

function scratch(t) {
  const folder = mkdtempSync(join(tmpdir(), 'backstop-opinions-'))
  t.after(() => rmSync(folder, { recursive: true }))
  return folder
}

async function serve(t, respond) {
  const server = createServer(async (request, response) => {
    const [status, body] = respond(await json(request), request)
    response.writeHead(status).end(JSON.stringify(body))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  t.after(() => server.close())
  return { OPINION_URL: `http://127.0.0.1:${server.address().port}/v1/`, OPINION_MODEL: 'tiny', OPINION_KEY: 'letmein' }
}

test('every situation is asked about, and its prompt is written without its label', async t => {
  const folder = scratch(t)
  const { stdout } = await command(['--prompts', folder])
  assert.equal(readdirSync(folder).length, SITUATIONS.length, stdout)
  for (const file of readdirSync(folder)) assert.match(`${file} ${readFileSync(join(folder, file), 'utf8')}`, /^[0-9a-f]{6}\.txt [^]*verdict=<\w+ or \w+>\n$/)
})

test('answers from a file are read as the plugin reads them', async t => {
  const folder = scratch(t)
  await command(['--sample', '2', '--prompts', folder])
  const [first, second] = readdirSync(folder).map(file => file.replace('.txt', ''))
  const file = join(folder, 'answers.json')
  writeFileSync(file, JSON.stringify({ [first]: 'verdict=stuck' }))
  assert.match((await command(['--sample', '2', '--answers', file])).stderr, new RegExp(`has no text under "${second}"`))
  writeFileSync(file, JSON.stringify({ [first]: '**Verdict:** stuck', [second]: 'Stuck.' }))
  assert.match((await command(['--sample', '2', '--answers', file])).stdout, /\| all \| 1 \| 1 \| 0 \|/)
  writeFileSync(file, JSON.stringify({ [first]: 'Yes.', [second]: '' }))
  assert.match((await command(['--sample', '2', '--answers', file])).stdout, /\| all \| 0 \| 0 \| 2 \|/)
})

test('a model that always steps in is right half of the time', async t => {
  const seen = new Set()
  const env = await serve(t, ({ model, messages }, { url, headers }) => {
    seen.add(`${url} ${model} ${headers.authorization}`)
    return [200, { choices: [{ message: { content: opinionText(messages[1].content, STEP_IN) }, finish_reason: 'stop' }] }]
  })
  assert.match((await command(['--sample', '16'], env)).stdout, /\| all \| 8 \| 8 \| 0 \|/)
  assert.deepEqual([...seen], ['/v1/chat/completions tiny Bearer letmein'])
})

test('bad input and a refusal name their cause, and not the key', async t => {
  const env = await serve(t, () => [401, { error: 'letmein is no key' }])
  for (const [args, given, expected] of [
    [[], {}, /Set OPINION_URL/],
    [['--sample', 'few'], env, /--sample takes a number/],
    [['--sample', '1'], env, /status 401: .*\*\*\* is no key/],
  ]) {
    const { code, stderr } = await command(args, given)
    assert.equal(code, 2)
    assert.match(stderr, expected)
  }
})
