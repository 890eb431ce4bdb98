// A running `dsh web`, driven through the API that its own page uses. The tests, the demo and the benchmark share it.
import { globSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { DSH_FOLDER, IS_0_1 } from './host.js'
import { until } from './until.js'

/** @import { Dsh, RunOptions } from './dsh.js' */

/** @type {(method: string, payload: unknown) => string} */
export const envelope = (method, payload) => JSON.stringify({ type: 'client-request', rpcId: crypto.randomUUID(), method, payload })

/** Where the panel's requests go. */
export const PANEL_PATH = IS_0_1 ? '/dsh-backstop/call' : '/api/dsh-backstop/call'

/** The setting which says that the welcome notice has been read. Each dsh has its own, so it is taken from the page's code. */
function welcomed() {
  const [client] = globSync('node_modules/@deepseek-ai/{,dsh/node_modules/@deepseek-ai/}dsh-client-ui-settings-models/lib/client.js', { cwd: DSH_FOLDER })
  const code = readFileSync(join(DSH_FOLDER, client), 'utf8')
  const [ns, version] = ['SETTINGS_NAMESPACE', 'VERSION'].map(name => new RegExp(`WELCOME_NOTICE_${name} = "(.*)"`).exec(code)?.[1])
  return { ns, patch: { welcomeNoticeVersion: version } }
}

/**
 * Logs in to a running web UI, and gives the means to call it.
 * @param {string} url The address that dsh printed. From 0.2 it holds a token, which a GET turns into a cookie.
 */
export async function connect(url) {
  const login = await fetch(url, { redirect: 'manual' })
  await login.body?.cancel()
  const cookie = login.headers.getSetCookie().map(line => line.split(';')[0]).join('; ')
  const headers = { 'content-type': 'application/json', cookie }

  /** @type {(path: string, method: string, payload: unknown) => Promise<any>} */
  const post = async (path, method, payload) => {
    const response = await fetch(new URL(path, url), { method: 'POST', headers, body: envelope(method, payload) })
    if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`)
    const { result } = /** @type {any} */ (await response.json())
    if (!result.ok) throw new Error(`${path}: ${result.error.message}`)
    return result.value
  }

  /**
   * Calls a method that takes named arguments, such as `commands/execute`.
   * @type {(method: string, args: object) => Promise<any>}
   */
  const call = (method, args) => post(`/api/${method}`, method, { args })

  return {
    /** What a request needs to be let in. */
    headers,
    call,
    /**
     * Calls a method that takes one request, such as `session/create`.
     * @param {string} method
     * @param {object} request
     */
    request(method, request) {
      if (IS_0_1) return post(`/api/${method.replace('/', '.')}`, method.replace('/', '.'), request)
      return call(method, method === 'settings/update' ? request : { [method === 'session/list' ? '_request' : 'request']: request })
    },
    /**
     * Calls one of the panel's endpoints, and gives its `{ value }` or `{ error }`.
     * @type {(endpoint: string, input?: object, language?: string) => Promise<any>}
     */
    panel: (endpoint, input = {}, language = 'en') => post(PANEL_PATH, 'call', { endpoint, input, language }),
  }
}

/**
 * Boots the web UI past its onboarding, with the workspace open.
 * @param {Dsh} dsh
 * @param {RunOptions} [options]
 */
export async function startWeb(dsh, options) {
  const server = await dsh.web(options)
  const api = await connect(server.url)
  const { call, request, panel } = api

  await request('settings/update', welcomed())
  const { workspace } = await request('workspace/create', { path: dsh.workspace })

  /**
   * Plays one more turn in a conversation, and waits until the agent is idle.
   * @param {string} sessionId
   * @param {string} text
   */
  async function prompt(sessionId, text) {
    await request('session/prompt', { ...(IS_0_1 ? {} : { requestId: crypto.randomUUID() }), sessionId, mode: 'queue', content: [{ type: 'text', text }] })
    await until(async () => {
      /** @type {{ items: { sessionId: string, running: boolean, blank: boolean }[] }} */
      const { items } = await request('session/list', {})
      return items.some(item => item.sessionId === sessionId && !item.running && !item.blank)
    })
  }

  return {
    ...server,
    ...api,
    dsh,
    prompt,
    /** Deletes settings.json, and waits until the plugin has taken that in. */
    async forgetSettings() {
      rmSync(dsh.settingsFile, { force: true })
      await until(async () => (await panel('settings')).value.data.revision === 'absent')
    },
    /**
     * Starts a conversation, and plays one turn in it.
     * @param {string} text
     * @param {{ title?: string, sessionId?: string, agentPreset?: string }} [options]
     */
    async converse(text, { title = text, sessionId = `session-${crypto.randomUUID()}`, agentPreset } = {}) {
      await request('session/create', { workspaceId: workspace.workspaceId, sessionId, agentPreset })
      await prompt(sessionId, text)
      await request('session/rename', { sessionId, title })
      return sessionId
    },
    /**
     * Runs a slash command, such as `/backstop`, in a conversation.
     * @param {string} sessionId
     * @param {string} line
     */
    command: (sessionId, line) => call('commands/execute', { agentId: sessionId, line, [IS_0_1 ? 'images' : 'submittedAttachments']: [] }),
    /**
     * Branches a conversation at its end.
     * @param {string} parentId
     * @param {string} title
     */
    async fork(parentId, title) {
      const { sessionId } = await request('session/fork', { sessionId: parentId })
      await request('session/rename', { sessionId, title })
    },
  }
}
