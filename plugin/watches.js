/** The supervisor of each agent, held only as long as dsh holds the agent. */
import { ancestorsOf, gainSince, lastExchanges, lastMessageId, surroundings } from './host.js'
import { safely } from './safety.js'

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
 * @property {(name: string) => void} noteTool tells the supervisor if the agent has a tool of this name
 * @property {(interruption: Interruption) => Interruption} withAdvice adds the way to carry on, if it ends the turn
 */

/**
 * What an unload leaves to the next load, since dsh reloads the plugin whenever its config changes.
 * @type {WeakMap<Agent, { conversation: Conversation, lastSeen: ReturnType<typeof lastMessageId> }>}
 */
const unloaded = new WeakMap()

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
    safely(() => {
      for (const agent of this.#ctx.get('agents')?.list() ?? []) {
        const conversation = this.find(agent)?.conversation
        if (conversation) unloaded.set(agent, { conversation, lastSeen: lastMessageId(agent.session) })
      }
    })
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
      const conversation = this.#takeOver(agent) ?? this.#begin(agent)
      const sessionId = agent.session.id
      /** @type {Watch['withAdvice']} */
      const withAdvice = error => {
        const advice = error.retry ? '' : safely(() => conversation.advice(...surroundings(this.#ctx, sessionId)))
        return { ...error, message: error.message + (advice ?? '') }
      }
      /** @type {Watch['noteTool']} */
      const noteTool = name => void (this.#ctx.get('tools')?.get(name, agent) && conversation.noteTool(name))
      watch = { conversation, sessionId, withAdvice, noteTool, awaitsModel: false, isFaulted: false }
      this.#byAgent.set(agent, watch)
    }
    return watch
  }

  /**
   * The conversation of an earlier load, unless it has missed a message, which may have been a new request.
   * @param {Agent} agent
   */
  #takeOver(agent) {
    const left = unloaded.get(agent)
    unloaded.delete(agent)
    if (!left) return undefined
    const missed = gainSince(agent.session, left.lastSeen)
    if (missed === 'input') return undefined
    left.conversation.moveTo(this.#backstop, missed === 'work')
    return left.conversation
  }

  /** @param {Agent} agent */
  #begin(agent) {
    const { session } = agent
    const ancestors = ancestorsOf(this.#ctx, agent)
    const conversation = this.#backstop.open(session.id, session.header.origin === 'subagent', ancestors)
    const above = ancestors.map(id => this.#ctx.get('agents')?.get(/** @type {Agent['id']} */ (id))).find(Boolean)
    if (above) conversation.join(this.open(above).conversation)
    for (const exchange of lastExchanges(session, kind => conversation.recalls(kind))) conversation.recall(...exchange)
    return conversation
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
