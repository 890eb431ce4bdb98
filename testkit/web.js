// A running `dsh web`, driven through the API that its own page uses. The tests, the demo and the benchmark share it.
import { rmSync } from 'node:fs'
import { until } from './until.js'

/** @import { Dsh, RunOptions } from './dsh.js' */

/** @type {(method: string, payload: unknown) => string} */
export const envelope = (method, payload) => JSON.stringify({ type: 'client-request', rpcId: crypto.randomUUID(), method, payload })

/**
 * Boots the web UI past its onboarding, with the workspace open.
 * @param {Dsh} dsh
 * @param {RunOptions} [options]
 */
export async function startWeb(dsh, options) {
  const server = await dsh.web(options)

  /** @type {(channel: string, method: string, payload: unknown) => Promise<any>} */
  const post = async (channel, method, payload) => {
    const init = { method: 'POST', headers: { 'content-type': 'application/json' }, body: envelope(method, payload) }
    const response = await fetch(new URL(`${channel}/${method}`, server.url), init)
    const { result } = /** @type {any} */ (await response.json())
    if (!result.ok) throw new Error(`${method}: ${result.error.message}`)
    return result.value
  }

  await post('/api', 'settings.update', { ns: 'ui-onboarding', patch: { welcomeNoticeVersion: '2026-08-13.1' } })
  const { workspace } = await post('/api', 'workspace.create', { path: dsh.workspace })

  /**
   * Calls one of the panel's endpoints, and gives its `{ value }` or `{ error }`.
   * @type {(endpoint: string, input?: object, language?: string) => Promise<any>}
   */
  const panel = (endpoint, input = {}, language = 'en') => post('/dsh-backstop', 'call', { endpoint, input, language })

  return {
    ...server,
    dsh,
    panel,
    /** Deletes settings.json, and waits until the plugin has taken that in. */
    async forgetSettings() {
      rmSync(dsh.settingsFile, { force: true })
      await until(async () => (await panel('settings')).value.data.revision === 'absent')
    },
    /**
     * Starts a conversation, and plays one turn in it.
     * @param {string} text
     * @param {{ title?: string, sessionId?: string }} [options]
     */
    async converse(text, { title = text, sessionId = `session-${crypto.randomUUID()}` } = {}) {
      await post('/api', 'session.create', { workspaceId: workspace.workspaceId, sessionId })
      await post('/api', 'session.prompt', { sessionId, mode: 'queue', content: [{ type: 'text', text }] })
      await until(async () => {
        /** @type {{ items: { sessionId: string, running: boolean, blank: boolean }[] }} */
        const { items } = await post('/api', 'session.list', {})
        return items.some(item => item.sessionId === sessionId && !item.running && !item.blank)
      })
      await post('/api', 'session.rename', { sessionId, title })
      return sessionId
    },
    /**
     * Branches a conversation at its end.
     * @param {string} parentId
     * @param {string} title
     */
    async fork(parentId, title) {
      const { sessionId } = await post('/api', 'session.fork', { sessionId: parentId })
      await post('/api', 'session.rename', { sessionId, title })
    },
  }
}
