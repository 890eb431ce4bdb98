// A scripted model behind DeepSeek's API, on loopback.
import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { deltasOf, finishOf, isAside, replyTo } from './script.js'
import { wireOf } from './wires.js'

/**
 * @typedef {object} Request
 * @property {any} body As it was sent.
 * @property {{ role: string, text: string }[]} messages
 * @property {string} text All that the messages say.
 * @property {string} last The last message.
 * @property {string | undefined} sessionId
 * @property {number} sent UTF-16 units of output sent back so far.
 * @property {string} reasoning The reasoning among that, as a terminal would show it.
 * @property {boolean} closedEarly The client hung up before the reply's end.
 *
 * @typedef {import('./script.js').Script<Request>} Script
 */

/** A pause this often lets the client's hang-up arrive in the middle of a long reply. */
const DELTAS_PER_PAUSE = 8

/**
 * `agent` answers the agent loop; `aside` answers the rest, such as the judge's.
 * @param {{ agent?: Script, aside?: Script }} scripts
 */
export async function startModel({ agent = ['Done.'], aside = ['1:10 2:10 3:10 4:10 5:10'] }) {
  /** @type {{ agent: Request[], aside: Request[] }} */
  const requests = { agent: [], aside: [] }

  const server = createServer(async (incoming, response) => {
    const wire = wireOf(incoming.url ?? '')
    const request = await requestOf(incoming, wire)
    response.on('close', () => (request.closedEarly = !response.writableEnded))
    const [script, seen] = isAside(request) ? [aside, requests.aside] : [agent, requests.agent]
    await play(await replyTo(script, request, seen.push(request) - 1), request, response, wire)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')

  return {
    url: `http://127.0.0.1:${/** @type {import('node:net').AddressInfo} */ (server.address()).port}`,
    requests,
    close() {
      server.closeAllConnections()
      server.close()
    },
  }
}

/**
 * @param {import('node:http').IncomingMessage} incoming
 * @param {import('./wires.js').Wire} wire
 * @returns {Promise<Request>}
 */
async function requestOf(incoming, wire) {
  const body = await json(incoming)
  const messages = wire.messagesOf(body)
  const said = messages.map(({ text }) => text)
  const sessionId = incoming.headers['x-deepseek-harness-session-id']?.toString()
  return { body, messages, text: said.join('\n'), last: said.at(-1) ?? '', sessionId, sent: 0, reasoning: '', closedEarly: false }
}

/**
 * @param {import('./script.js').Reply} reply
 * @param {Request} request
 * @param {import('node:http').ServerResponse} response
 * @param {import('./wires.js').Wire} wire
 */
async function play(reply, request, response, wire) {
  if (reply.status) return response.writeHead(reply.status).end(JSON.stringify({ error: { message: reply.message ?? 'scripted' } }))
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  const writer = wire.open(text => response.write(text))

  let deltas = 0
  for await (const piece of deltasOf(reply)) {
    if (response.destroyed) return
    writer.add(piece)
    request.sent += piece.text.length
    if (piece.type === 'reasoning') request.reasoning += piece.text.toWellFormed()
    if (++deltas % DELTAS_PER_PAUSE === 0) await sleep(1)
  }
  if (reply.hang) return
  if (!reply.broken) writer.finish(finishOf(reply))
  response.end()
}
