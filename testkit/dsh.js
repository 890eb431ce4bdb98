// The whole dsh in a throwaway home, talking to a scripted model. The tests and the demo share it. Needs Node 24.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { cp } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { delimiter, dirname, join } from 'node:path'
import { binOf, npm } from '../scripts/lib/run.js'
import { DSH_PACKAGE } from '../scripts/lib/setup.js'
import { DSH_FOLDER, IS_0_1 } from './host.js'
import { readAudit, readSessions } from './record.js'
import { promptOnce } from './sdk.js'
import { startModel } from './server.js'

/** @typedef {import('./server.js').Script} Script */
/** @typedef {{ code: number | null, stdout: string, stderr: string }} Exit */
/** @typedef {{ agent?: Script, aside?: Script, config?: object, patch?: object[], args?: string[], env?: NodeJS.ProcessEnv, limitMs?: number }} RunOptions */

/** Rows that would reach for the network, ask the scripted model for titles, or warn that a converter is missing. */
const SILENCED_ROWS = ['tool-web', 'web-search-deepseek', 'session-title-llm', ...(IS_0_1 ? [] : ['web-deepseek-api', 'web-fetch-http', 'office-to-pdf'])].map(id => ({ id, disabled: true }))
/** The last line of a headless run in which Backstop stepped in. */
const SUMMARY = /^dsh-backstop: (in session|在会话) /
/** Only ends a run that hangs: a headless run takes seconds. */
const RUN_LIMIT_MS = 120_000

const scratch = realpathSync.native(mkdtempSync(join(tmpdir(), 'backstop-dsh-')))
/** @type {Set<import('node:child_process').ChildProcess>} */
const running = new Set()
process.on('exit', () => {
  for (const child of running) child.kill('SIGKILL')
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 })
})
process.on('SIGINT', () => process.exit(130))
process.on('SIGTERM', () => process.exit(143))

/** A new folder that goes when this process ends. */
export const scratchFolder = () => mkdtempSync(join(scratch, 'x'))

/** Where dsh finds pnpm, and the model's commands find this Node. */
export const TOOL_PATH = [join(DSH_PACKAGE, 'node_modules', '.bin'), dirname(process.execPath)].join(delimiter)

/** @type {(command: string) => [string, object]} */
export const shell = command => [process.platform === 'win32' ? 'pwsh' : 'bash', { command, description: 'Run a command' }]

/**
 * A run's audit lines as `guard action`, without the checks that found nothing.
 * @param {{ audit: { guard: string, action: string }[] }} run
 */
export const decisionsOf = ({ audit }) => audit.filter(({ action }) => action !== 'pass').map(({ guard, action }) => `${guard} ${action}`)

/** @type {string | undefined} */
let packed

/** The `npm pack` tarball of the checkout as it was last built. */
export function tarball() {
  if (!packed) {
    const folder = scratchFolder()
    npm(['pack', '--ignore-scripts', '--loglevel=error', '--pack-destination', folder], { stdio: ['ignore', 'ignore', 'inherit'] })
    packed = join(folder, readdirSync(folder)[0])
  }
  return packed
}

/** @type {Record<string, Promise<Dsh>>} */
const installs = {}

/** A dsh home and a workspace of its own, without Backstop; `Dsh.withBackstop` makes one with it. */
export class Dsh {
  #folder = scratchFolder()
  home = join(this.#folder, 'home')
  workspace = join(this.#folder, 'workspace')
  auditFile = join(this.home, 'backstop', 'audit.jsonl')
  settingsFile = join(this.home, 'backstop', 'settings.json')

  /** @param {{ profile?: 'headless' | 'web' | 'sdk', files?: Record<string, string> }} [options] `files` go into the workspace. */
  constructor({ profile = 'headless', files = {} } = {}) {
    this.profile = profile
    this.profileFolder = join(this.home, 'profiles', profile)
    mkdirSync(this.workspace)
    for (const [name, content] of Object.entries(files)) write(join(this.workspace, name), content)
  }

  /**
   * The real `dsh plugin add` installs the tarball once for each profile; every home gets a copy of that.
   * @param {ConstructorParameters<typeof Dsh>[0]} [options]
   */
  static async withBackstop(options) {
    const dsh = new Dsh(options)
    const original = await (installs[dsh.profile] ??= new Dsh({ profile: dsh.profile }).plugin(['add', tarball()]))
    // On Windows, Node 22's `cpSync` crashes on a path that is not ASCII.
    await cp(original.profileFolder, dsh.profileFolder, { recursive: true, verbatimSymlinks: true })
    return dsh
  }

  /**
   * Runs `dsh plugin`, and throws with its output if it fails.
   * @param {string[]} args
   * @param {NodeJS.ProcessEnv} [env]
   */
  async plugin(args, env) {
    // On Windows dsh joins the arguments into one line for cmd, without quotes.
    const quoted = args.map(arg => (process.platform === 'win32' && arg.includes(' ') ? `"${arg}"` : arg))
    const { code, stdout, stderr } = await this.command(['plugin', '--profile', this.profile, ...quoted], env).exit
    if (code !== 0) throw new Error(`dsh plugin ${args.join(' ')} failed:\n${stdout}${stderr}`)
    return this
  }

  /**
   * Starts any dsh command.
   * @param {string[]} args
   * @param {NodeJS.ProcessEnv} [env]
   */
  command(args, env) {
    const bin = binOf(DSH_FOLDER, '@deepseek-ai/dsh', 'dsh')
    const child = spawn(process.execPath, [bin, ...args], { cwd: this.workspace, env: { ...this.#env(), ...env } })
    // Only the SDK talks through stdin, and headless would wait for its end.
    if (this.profile !== 'sdk') child.stdin.end()
    const output = { stdout: '', stderr: '' }
    child.stdout.setEncoding('utf8').on('data', text => (output.stdout += text))
    child.stderr.setEncoding('utf8').on('data', text => (output.stderr += text))
    running.add(child)
    /** @type {Promise<Exit>} */
    const exit = once(child, 'close').then(([code]) => ({ code, ...output })).finally(() => running.delete(child))
    return { child, output, exit }
  }

  /**
   * One headless run. `config` is Backstop's, `patch` holds further rows, and `args` go before the task.
   * @param {string} task
   * @param {RunOptions} [options]
   */
  async run(task, options = {}) {
    return this.#outcomeOf(await this.#boot([...(options.args ?? []), task], options), options)
  }

  /**
   * One `run()` of the Python SDK, in a home made with `profile: 'sdk'`. It adds the SDK's `finalResponse` and `finishReason`.
   * @param {string} task
   * @param {RunOptions} [options]
   */
  async sdk(task, options = {}) {
    const started = await this.#boot([], options)
    const result = promptOnce(started.child, this.workspace, task).catch(error => {
      throw new Error(`${error.message}\n${started.output.stderr}`)
    })
    return Object.assign(...(await Promise.all([this.#outcomeOf(started, options), result])))
  }

  /**
   * Loads a stored conversation in a new process, and plays one more turn in it.
   * @param {string} id
   * @param {string} task
   * @param {RunOptions} [options]
   */
  resume(id, task, options = {}) {
    if (!IS_0_1) return this.run(task, { ...options, args: ['--session-id', id] })
    const runner = { id: 'resume', name: new URL('resume.js', import.meta.url).href, config: { id, task } }
    return this.run(task, { ...options, patch: [{ id: 'headless-runner', disabled: true }, { insert: [runner] }, ...(options.patch ?? [])] })
  }

  /**
   * Boots the web UI of a home made with `profile: 'web'`, on a free loopback port.
   * @param {RunOptions} [options]
   */
  async web(options = {}) {
    const { child, output, exit, requests } = await this.#boot(['--host', '127.0.0.1', '--port', '0', '--no-open'], options)
    /** @type {string} */
    const url = await new Promise((resolve, reject) => {
      child.stdout.on('data', () => {
        const printed = /(http:\/\/127\.0\.0\.1:\d+\S*)\s/.exec(output.stdout)
        if (printed) resolve(printed[1])
      })
      exit.then(({ stderr }) => reject(new Error(`dsh web ended before it was ready:\n${stderr}`)), reject)
    })
    const close = () => {
      child.kill()
      return exit
    }
    return { url, requests, output, exit, close }
  }

  audit() {
    return readAudit(this.auditFile)
  }

  /** Every stored conversation, oldest first. */
  sessions() {
    return readSessions(join(this.home, 'sessions'))
  }

  /**
   * @param {string[]} args
   * @param {RunOptions} options
   */
  async #boot(args, { config, patch = [], env, ...scripts }) {
    const model = await startModel(scripts)
    const patchFile = join(scratchFolder(), 'patch.yml')
    write(patchFile, JSON.stringify([...SILENCED_ROWS, ...(config ? [{ id: 'backstop', config }] : []), ...patch]))
    const route = { DEEPSEEK_BASE_URL: model.url, DEEPSEEK_API_KEY: 'scripted' }
    const started = this.command(['--profile', this.profile, '--patch', patchFile, ...args], { ...route, ...env })
    return { ...started, exit: started.exit.finally(model.close), requests: model.requests }
  }

  /**
   * Waits for dsh to end, and reads what it left. `warnings` has the lines of stderr, without Backstop's summary.
   * @param {ReturnType<Dsh['command']> & { requests: Awaited<ReturnType<typeof startModel>>['requests'] }} started
   * @param {RunOptions} options
   */
  async #outcomeOf({ child, exit, requests }, { limitMs = RUN_LIMIT_MS }) {
    const limit = setTimeout(() => child.kill('SIGKILL'), limitMs)
    const ended = await exit.finally(() => clearTimeout(limit))
    const sessions = this.sessions()
    const stderr = withoutReasoning(ended.stderr, requests.agent)
    const warnings = stderr.split('\n').filter(line => line && !SUMMARY.test(line))
    return { ...ended, stderr, warnings, requests, sessions, session: sessions[0], audit: this.audit() }
  }

  /** Nothing of the user's own dsh gets in: neither its home nor its key. */
  #env() {
    const inherited = Object.entries(process.env).filter(([name]) => !/^(DSH_|DEEPSEEK_|NODE_TEST_|PATH$)/i.test(name))
    return {
      ...Object.fromEntries(inherited),
      PATH: [TOOL_PATH, process.env.PATH].join(delimiter),
      DSH_HOME: this.home,
      DSH_AGENTS_HOME: join(this.#folder, 'agents'),
      DSH_TELEMETRY_DISABLED: '1',
      DSH_PERMISSION_MODE: 'danger-full-access',
      pnpm_config_store_dir: join(scratch, 'pnpm-store'),
      pnpm_config_update_notifier: 'false',
    }
  }
}

/**
 * From 0.2 a headless run prints the model's reasoning on stderr, as far as it was not cut. This leaves what else is there.
 * @param {string} stderr
 * @param {{ reasoning: string }[]} requests
 */
function withoutReasoning(stderr, requests) {
  const [before, ...parts] = stderr.split('dsh: reasoning:\n')
  const rests = parts.map(part => {
    let end = 0
    for (const { reasoning } of requests) {
      if (!reasoning.startsWith(part.slice(0, end))) continue
      while (end < part.length && part[end] === reasoning[end]) end++
    }
    return part.slice(end).replace(/^\n/, '')
  })
  return [before, ...rests].join('')
}

/**
 * Writes a file, and the folders above it.
 * @param {string} file
 * @param {string | Uint8Array} content
 */
export function write(file, content) {
  mkdirSync(dirname(file), { recursive: true })
  writeFileSync(file, content)
}
