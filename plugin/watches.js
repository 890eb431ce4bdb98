/** The supervisor of each agent, held only as long as dsh holds the agent. */
import { ancestorsOf, lastExchanges } from './host.js'

/**
 * @import { Context } from '@deepseek-ai/cordis'
 * @import { Agent } from '@deepseek-ai/dsh-agent'
 * @import { GenerateOptions } from '@deepseek-ai/dsh-llm'
 * @import { Backstop, Conversation, Interruption } from '../native/index.cjs'
 */

/**
 * @typedef {object} Watch
 * @property {Conversation} conversation
 * @property {string} sessionId
 * @property {boolean} awaitsModel whether the step that is under way has a request still to send
 * @property {boolean} isFaulted whether a fault has put it out of action until the next turn
 * @property {number} [rewrites] how often dsh had replaced a part of the history when the last step began
 * @property {() => void} [withdraw] takes back what we last put in the inbox
 * @property {Interruption} [interruption] what we failed the last request with
 * @property {Interruption} [lastWord] set while the step has no tools; what its request fails with, if it fails
 */

export class Watches {
  #ctx
  #backstop
  #lifetime = new AbortController()
  /** @type {WeakMap<Agent, Watch>} */
  #byAgent = new WeakMap()
  /** @type {WeakMap<AbortSignal, Watch>} */
  #byTurn = new WeakMap()

  /**
   * @param {Context} ctx
   * @param {Backstop} backstop
   */
  constructor(ctx, backstop) {
    this.#ctx = ctx
    this.#backstop = backstop
  }

  /** Aborts when the plugin is unloaded, which may be in the middle of a turn. */
  get signal() {
    return this.#lifetime.signal
  }

  close() {
    this.#lifetime.abort()
  }

  /** @param {Agent | undefined} agent */
  find(agent) {
    const watch = agent && this.#byAgent.get(agent)
    return watch?.isFaulted ? undefined : watch
  }

  /** @param {GenerateOptions['sessionId']} sessionId */
  named(sessionId) {
    return this.find(sessionId && this.#ctx.get('agents')?.get(sessionId))
  }

  /** @param {Agent} agent */
  open(agent) {
    let watch = this.#byAgent.get(agent)
    if (!watch) {
      const { session } = agent
      const conversation = this.#backstop.open(session.id, session.header.origin === 'subagent', ancestorsOf(this.#ctx, agent))
      watch = { conversation, sessionId: session.id, awaitsModel: false, isFaulted: false }
      this.#byAgent.set(agent, watch)
      for (const exchange of lastExchanges(session, kind => conversation.isUser(kind))) conversation.recall(...exchange)
    }
    return watch
  }

  /**
   * For the user's switches. A pause is stored by id, so it needs no live agent.
   * @param {string} sessionId
   */
  conversationOf(sessionId) {
    const agent = this.#ctx.get('agents')?.get(/** @type {Agent['id']} */ (sessionId))
    return agent ? this.open(agent).conversation : this.#backstop.open(sessionId, false, [])
  }

  /**
   * @param {Watch} watch
   * @param {AbortSignal} signal the turn's
   */
  expectRequest(watch, signal) {
    watch.awaitsModel = true
    this.#byTurn.set(signal, watch)
  }

  /**
   * The watch whose agent loop sent this request. Titles, compaction and judges have none.
   * @param {GenerateOptions} request
   */
  senderOf({ signal, sessionId, purpose }) {
    const watch = signal && this.#byTurn.get(signal)
    return watch?.awaitsModel && !watch.isFaulted && watch.sessionId === sessionId && !purpose ? watch : undefined
  }
}
