// dsh's real agent loop in this process, on 0.1 with its invariant checks on. Only the model and the tools are scripted.
import { randomUUID } from 'node:crypto'
import { mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { settle } from '../plugin/disk.js'
import { ScriptedAdapter } from './adapter.js'
import { eventsOf, importDsh, IS_0_1, LOOP_SERVICES } from './host.js'
import { readAudit, Transcript } from './record.js'
import { message } from './script.js'
import { defineFake, fakeFileTools, fakeShell } from './tools.js'

export { bash, calls, edit, isOpinion, LET_PASS, message, read, STEP_IN } from './script.js'
export { toolError } from './tools.js'
export { until } from './until.js'

const { Context } = await importDsh('cordis')

/** Windows refuses to replace a file in the instant that the addon's thread reads it. An editor tries again, and so does this. */
function replace(draft, file) {
  for (const deadline = Date.now() + 5000; ; ) {
    try {
      return renameSync(draft, file)
    } catch (error) {
      if (error.code !== 'EPERM' || Date.now() > deadline) throw error
    }
  }
}

const DEFAULTS = {
  /** Backstop's static config. */
  config: {},
  /** False runs without Backstop; `run.mount()` can add it later. */
  plugin: true,
  /** Plugins to mount before Backstop, each a module or `[module, config]`. */
  plugins: [],
  /** The script for the loop's own requests. */
  agent: ['Done.'],
  /** The script for the rest, such as the judge's. */
  aside: ['1:10 2:10 3:10 4:10 5:10'],
  /** The outcomes of `bash`: see `fakeShell`. */
  shell: [''],
  /** What `read` and `edit` see, by path. */
  files: {},
  /** More tools, or others in place of the three above: a name and `(args, exec) => value`. */
  tools: {},
  /** The reasoning efforts that the model lists. */
  efforts: ['off', 'low', 'high', 'max'],
  /** UTF-16 units in each delta, unless a reply has its own. */
  delta: undefined,
  /** Fails a run that would never end. */
  maxRequests: 200,
}

class Conversation extends Transcript {
  constructor({ agent, dispose }) {
    super(() => eventsOf(agent.session))
    this.agent = agent
    this.dispose = dispose
  }

  /** Starts a turn and waits until the agent is idle again. */
  async say(text, source) {
    // The plugin does not wait for a fresh read of its files, so a test that has just written one would race it.
    settle()
    this.agent.followup(message(text, source))
    await this.agent.whenIdle()
  }

  /** Presses stop, as the user would. */
  cancel() {
    this.agent.cancel({ kind: 'user' })
  }
}

async function mountHost(ctx, options) {
  const mount = async (name, config) => ctx.plugin((await importDsh(`dsh-${name}`)).default, config)
  if (IS_0_1) await mount('invariants')
  for (const name of LOOP_SERVICES) await mount(name)
  await mount('agent-loop', { agents: [] })
  if (IS_0_1) for (const name of [...LOOP_SERVICES, 'agent-loop']) await ctx.plugin(await importDsh(`dsh-${name}/invariant`))

  const standard = [fakeShell('bash', options.shell), ...fakeFileTools(options.files)]
  for (const tool of standard) if (!(tool.name in options.tools)) ctx.tools.register(tool)
  for (const [name, execute] of Object.entries(options.tools)) ctx.tools.register(defineFake(name, execute))
  for (const plugin of options.plugins) await ctx.plugin(...[plugin].flat())
}

/**
 * Boots a host that ends with the test `t`, and returns its first conversation, with the host's handles on it.
 * The options are those of `DEFAULTS`.
 */
export async function start(t, overrides = {}) {
  const options = { ...DEFAULTS, ...overrides, files: { ...overrides.files } }
  const home = mkdtempSync(join(tmpdir(), 'backstop-loop-'))
  const { auditFile = join(home, 'backstop', 'audit.jsonl'), settingsFile = join(home, 'backstop', 'settings.json') } = options.config
  const ctx = new Context()
  t.after(async () => {
    await ctx.fiber.dispose()
    rmSync(home, { recursive: true, force: true })
  })

  ctx.provide('dshHomePath', (...parts) => join(home, ...parts))
  await mountHost(ctx, options)
  const adapter = new ScriptedAdapter(options)
  ctx.llm.registerAdapter(['mock', 'other'], adapter)

  let fiber
  const mount = async (config = options.config) => {
    fiber = ctx.plugin(await import('../plugin/index.js'), { auditFile, settingsFile, ...config })
    await fiber
  }
  if (options.plugin) await mount()

  /** Another conversation on this host; `{ origin: 'subagent' }` makes it a subagent's, and the events in `seed` a fork. */
  const spawn = async ({ id = randomUUID(), provider = 'mock', model = 'mock', seed, ...meta } = {}) =>
    new Conversation(await ctx.agents.create({ sessionId: id, meta, seed, agentOptions: { provider, model } }))

  return Object.assign(await spawn({ id: 'main' }), {
    ctx,
    home,
    auditFile,
    settingsFile,
    files: options.files,
    requests: adapter.requests,
    spawn,
    mount,
    unmount: () => fiber.dispose(),
    /** What dsh does when the config changes, on the object that its loader holds. The plugin keeps its id and its context. */
    restart: () => (IS_0_1 ? fiber : fiber.ctx.fiber).restart(),
    audit() {
      settle()
      return readAudit(auditFile)
    },
    /** Saves settings.json: an object as JSON, a string or buffer as it is. It applies at once. */
    writeSettings(settings) {
      mkdirSync(dirname(settingsFile), { recursive: true })
      // In one step, or the addon's thread could find the file empty and say so.
      const draft = join(home, 'draft')
      writeFileSync(draft, settings.constructor === Object ? JSON.stringify(settings) : settings)
      replace(draft, settingsFile)
      settle()
    },
  })
}
