/**
 * Carrying the web panel's requests to the addon. Both routes go through dsh's `connection`, which
 * refuses a foreign Origin or Host; a route on its `webServer` would answer anyone.
 */
import { RunningCall } from './side-call.js'
import { safely, reportFault } from './safety.js'

/**
 * @import { Context } from '@deepseek-ai/cordis'
 * @import { Conversation, Panel } from '../native/index.cjs'
 * @typedef {{ panel: Panel, conversationOf(sessionId: string): Conversation }} Endpoints
 * @typedef {(request: unknown, signal: AbortSignal) => Promise<unknown>} Answerer
 */

const CHANNEL = '/dsh-backstop'

/**
 * Does nothing until dsh has a web UI.
 * @param {Context} ctx
 * @param {() => Endpoints | undefined} open
 * @param {string | undefined} advice why there is no addon, for the page's banner
 */
export function registerPanel(ctx, open, advice) {
  ctx.inject(['connection'], scope => {
    safely(() => {
      const endpoints = safely(open)
      listen(scope.get('connection'), async (request, signal) => {
        // rc.8's client rejects error codes that it does not know, so ours travel as values.
        if (!endpoints) return { error: { kind: 'addon', message: advice ?? "dsh's stderr has the cause." } }
        try {
          return await answer(ctx, endpoints, request, signal)
        } catch (error) {
          reportFault(error)
          return { error: { kind: 'failed', message: String(error) } }
        }
      })
    })
  })
}

/**
 * @param {any} connection its shape differs between versions of dsh
 * @param {Answerer} respond
 */
function listen(connection, respond) {
  /** @type {Answerer} */
  const result = async (request, signal) => ({ ok: true, value: await respond(request, signal) })
  if (!connection.fetch?.register) {
    /** @type {(endpoint: string, payload: unknown, signal: AbortSignal) => unknown} */
    const handler = (_endpoint, payload, signal) => result(payload, signal)
    return connection.rpc.handle(CHANNEL, handler, { authority: 'loopback' })
  }
  // From dsh 0.1.5.
  return connection.fetch.register({
    path: `/api${CHANNEL}/call`,
    methods: ['POST'],
    requestBody: 'buffered',
    /** @param {Request} request */
    async fetch(request) {
      const body = /** @type {{ rpcId?: unknown, payload?: unknown } | null} */ (await request.json().catch(() => null))
      if (!body) return new Response('the body is not JSON', { status: 400 })
      return Response.json({ type: 'server-response', rpcId: body.rpcId, result: await result(body.payload, request.signal) })
    },
  })
}

/**
 * Two endpoints need dsh's `llm` service, and one a conversation. The rest are the addon's alone.
 * @param {Context} ctx
 * @param {Endpoints} endpoints
 * @param {any} request
 * @param {AbortSignal} signal
 */
async function answer(ctx, { panel, conversationOf }, request, signal) {
  if (request?.endpoint === 'models') return { value: await models(ctx) }
  // Half an emoji is valid in JavaScript and nowhere else.
  const json = JSON.stringify(request ?? null, (_key, value) => (typeof value === 'string' ? Buffer.from(value).toString() : value))
  if (request?.endpoint === 'control') return JSON.parse(panel.control(json, conversationOf(String(request.input?.session))))
  if (request?.endpoint !== 'trial') return JSON.parse(await panel.call(json))

  const trial = await panel.prepareTrial(json, ctx.get('agentDefaultModel')?.currentSelection?.())
  if (typeof trial === 'string') return JSON.parse(trial)
  const opened = panel.openTrial(trial)
  const durationMs = await new RunningCall(ctx, opened, 'trial', [signal]).done
  return JSON.parse(panel.closeTrial(json, opened, durationMs))
}

/**
 * A provider that cannot list its models must not hide the others.
 * @param {Context} ctx
 */
function models(ctx) {
  const llm = ctx.get('llm')
  return Promise.all(
    llm?.listProviders().map(async ({ id, name }) => {
      const listed = await llm.listModels(id).catch(() => [])
      return { id, name, models: listed.map(model => ({ id: model.id, name: model.name })) }
    }) ?? [],
  )
}
