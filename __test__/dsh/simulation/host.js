// dsh's real services in this process: the loop, logs on disk, compaction, retries, goals, subagents, commands and Code Mode.
import { registerHooks } from 'node:module'

// The root has its own copy of the loop's packages, and dsh's classes must exist only once.
registerHooks({
  resolve: (specifier, context, next) =>
    next(specifier, specifier.startsWith('@deepseek-ai/') && !context.parentURL.includes('node_modules') ? { ...context, parentURL: import.meta.url } : context),
})

const { start } = await import('../../../testkit/loop.js')
const { ScriptedAdapter } = await import('../../../testkit/adapter.js')
const { LlmError, resolveRetryPolicy } = await import('@deepseek-ai/dsh-llm')
const { CodeRuntime } = await import('@deepseek-ai/dsh-code-runtime')

const dsh = async name => {
  const module = await import(`@deepseek-ai/dsh-${name}`)
  return module.default ?? module
}

export const ROUTE = { provider: 'simulated', model: 'plain' }
export const overflow = () => new LlmError('the prompt is too long', 'CONTEXT_WINDOW_EXCEEDED')

/** Runs a program on this thread. dsh's own runtime starts a worker for each, which is too slow for every episode. */
class InlineRuntime extends CodeRuntime {
  language = 'typescript'
  isolation = 'none'

  async run({ program, bindings: [{ functions }] }) {
    try {
      await new Function('tools', `return (async () => {${program}})()`)(functions)
      return { logs: [] }
    } catch (error) {
      return { logs: [], error: { kind: 'exception', message: error.message } }
    }
  }
}

class SimulatedAdapter extends ScriptedAdapter {
  constructor({ contextWindow, retryMode, agent, aside }) {
    super({ agent, aside, efforts: ['off', 'minimal', 'low', 'medium', 'high'], maxRequests: Infinity })
    Object.assign(this, { contextWindow, retryMode })
  }

  async resolveModel(provider, model) {
    return { ...(await super.resolveModel(provider, model)), context: { contextWindow: this.contextWindow } }
  }

  providerRetryPolicy() {
    const limit = this.retryMode === 'normal' && { maxRetries: 1 }
    return resolveRetryPolicy({ mode: this.retryMode, ...limit, backoff: { initialDelayMs: 1, maxDelayMs: 1 } }, 'policy')
  }
}

/** A host without Backstop whose logs are under `root`. The other options are those of `start` and of the adapter. */
export async function startHost({ root, usesWorker, plugins = [], contextWindow = 1e6, retryMode = 'normal', ...options }) {
  const services = [
    [await dsh('session-persistence-jsonl'), { root }],
    await dsh('token-meter'),
    [await dsh('compaction-basic'), {}],
    await dsh('llm-retry'),
    await dsh('repeat-tool-reminder'),
    await dsh('commands'),
    await dsh('goal'),
    await dsh('goal-round-driver'),
    await dsh('subagent'),
    await dsh('subagent-spawn-in-process'),
    await dsh('subagent-fork-in-process'),
    [await dsh('tool-subagent'), { provider: 'spawn', toolName: 'subagent', enableRunInBackground: false }],
    [await dsh('tool-subagent'), { provider: 'fork', toolName: 'fork', enableRunInBackground: false }],
    usesWorker ? await dsh('code-runtime-worker-thread') : InlineRuntime,
  ]
  let close
  const host = await start({ after: cleanUp => (close = cleanUp) }, { ...options, plugin: false, plugins: [...services, ...plugins] })
  host.ctx.llm.registerAdapter([ROUTE.provider], new SimulatedAdapter({ contextWindow, retryMode, ...options }))
  return Object.assign(host, { close })
}
