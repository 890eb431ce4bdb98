// One host with its conversations: wires the simulated parties and the ledgers to dsh's hooks.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setImmediate as tick } from 'node:timers/promises'
import { textOf } from '../../../testkit/record.js'
import { isAside, isOpinion as asksOpinion } from '../../../testkit/script.js'
import { overflow, ROUTE, startHost } from './host.js'
import { Ledger } from './ledger.js'
import { agentReply, asideReply, randomTemper, shellOutcome } from './model.js'
import { Random } from './random.js'
import { boundOf, randomSettings } from './settings.js'
import { User } from './user.js'

const NAME = /@([a-z][\d.]*)/
const MARK = /\[([a-z][\d.]*)#(\d+)\]/g
/** One side call may repeat a call this often for a refused effort; each route refuses an effort only once. */
const MAX_REFUSALS = 4
/** Three suspicions, with two tries each. */
const MAX_ENDING_OPINIONS = 6
const LOGGED = /^(compaction\/end|tool\/code-dispatch|llm\/retry)$/

/** A request without what differs from run to run: ids. */
function transcribe({ system, tools, messages, provider, model, maxTokens, reasoningEffort }) {
  const said = messages.map(({ role, content }) => [role, content])
  return JSON.stringify([provider, model, maxTokens, reasoningEffort, system, tools, said]).replace(/"c\d+(:code:\d+)?"|[\da-f]{8}-[\da-f-]{27}/g, 'id')
}

export class World {
  failures = []
  root = mkdtempSync(join(tmpdir(), 'backstop-simulation-'))
  /** Every agent, subagents included, by its session's id. */
  actors = new Map()
  #users = new Map()
  #reloading = Promise.resolve()
  #sideCalls = 0

  /** `kind` is one of the episodes' kinds. Without `guarded`, Backstop is never loaded. */
  constructor({ seed, kind, guarded, count }) {
    Object.assign(this, { seed, kind, guarded, count })
  }

  fail(what) {
    this.failures.push(what)
  }

  async play(names) {
    const random = new Random(this.seed, 'world')
    const settings = randomSettings(random, this.kind)
    this.bound = boundOf(settings)
    this.usesCode = random.chance(0.15)
    this.host = await startHost({
      root: this.root,
      usesWorker: this.usesCode && random.chance(0.03),
      contextWindow: random.pick(1e6, 1e6, 2500),
      retryMode: random.pick('normal', 'normal', 'always'),
      files: Object.fromEntries(names.map(name => [`${name}.txt`, 'a a a\n'])),
      plugins: [ctx => this.#listen(ctx)],
      tools: { glob: ({ pattern }) => pattern },
      shell: (command, _, { agent }) => shellOutcome(command, this.#reach(agent, 'tool').random),
      agent: request => this.#answerAgent(request),
      aside: request => this.#answerAside(request),
    })
    this.ctx = this.host.ctx
    this.host.writeSettings(settings)
    if (this.guarded) await this.host.mount()
    this.ctx.on('agent/turn-stopping', ({ agent }) => this.#linger(agent, 'after turn-stopping'))

    for (const name of names) this.#users.set(name, new User(this, name))
    await Promise.all([...this.#users.values()].map(user => user.converse()))
    await this.#reloading
    do await tick()
    while (this.#sideCalls > 0)
    for (const { guard, action, reason, dryRun } of this.host.audit()) this.count(dryRun ? `dry run: ${guard}` : `${guard}: ${action} (${reason})`)
    for (const actor of this.actors.values()) actor.history = actor.agent.session.deriveMessages()
    await this.host.close()
  }

  remove() {
    rmSync(this.root, { recursive: true, force: true })
  }

  /** What each agent's model was sent and how its turns ended, by the agent's name. */
  get sent() {
    return Object.fromEntries([...this.actors.values()].map(({ name, sent }) => [name, sent]))
  }

  #setup = ({ agent }) => void (this.usesCode && agent.ctx.tools.presentAs('both'))

  open(name) {
    return this.ctx.agents.create({ sessionId: name, agentOptions: ROUTE, setup: this.#setup })
  }

  async reopen({ agent, dispose }) {
    if (!this.actors.has(agent.id)) return { agent, dispose }
    await dispose()
    const handle = await this.ctx.agents.resume({ resumeSessionId: agent.id, agentOptions: ROUTE, setup: this.#setup })
    this.actors.get(agent.id).agent = handle.agent
    return handle
  }

  command(agent, rawInput) {
    this.actors.get(agent.id).ledger.account.wasDisturbed = true
    const result = this.ctx.commands.find(agent, 'backstop')?.handler({ agent, rawInput })
    if (result?.kind === 'error') this.fail(`/backstop ${rawInput}: ${result.text}`)
  }

  /** With no tick between the two loads, it is a restart. */
  reload(ticksWithout) {
    if (!this.guarded) return
    this.wasReloaded = true
    this.#reloading = this.#reloading.then(async () => {
      for (const { ledger } of this.actors.values()) ledger.account.wasDisturbed = true
      if (ticksWithout > 0) await this.host.unmount()
      for (let left = ticksWithout; left > 0; left--) await tick()
      for (const { ledger } of this.actors.values()) ledger.account.loads++
      await (ticksWithout > 0 ? this.host.mount() : this.host.restart())
    })
    // Waiting for it would make a run with Backstop differ from its twin.
    if (this.kind === 'wild') return this.#reloading
  }

  reconfigure(random) {
    const settings = randomSettings(random, this.kind)
    this.host.writeSettings(settings)
    this.bound = boundOf(settings)
    for (const { ledger } of this.actors.values()) ledger.account.widen(this.bound)
  }

  #reach(agent, point) {
    const actor = this.actors.get(agent.id)
    if (actor) this.#users.get(actor.name[0]).reach(point)
    return actor
  }

  /** Another plugin that takes its time in a hook. */
  async #linger(agent, point) {
    this.#reach(agent, point)
    if (this.kind === 'wild') await tick()
  }

  #actorFor(agent, messages) {
    if (!this.actors.has(agent.id)) {
      const name = agent.session.header.origin === 'subagent' ? NAME.exec(textOf(messages[0].content))[1] : agent.id
      const random = new Random(this.seed, name, 'model')
      const isHarsh = random.chance(0.1)
      this.actors.set(agent.id, { agent, name, random, isHarsh, usesCode: this.usesCode && name === agent.id, children: 0, marks: [], sent: [], ledger: new Ledger(this, name) })
      if (name !== agent.id) this.count('subagent')
    }
    return this.actors.get(agent.id)
  }

  #listen(ctx) {
    const ledgerOf = ({ id }) => this.actors.get(id)?.ledger
    ctx.on('agent/pre-step', (step, next) => {
      const actor = this.#actorFor(step.agent, step.messages)
      const { account } = actor.ledger
      actor.ledger.beginStep(step)
      if (!actor.temper || account !== actor.ledger.account) Object.assign(actor, { replies: 0, temper: randomTemper(actor.random, this.kind === 'healthy') })
      this.#reach(step.agent, 'pre-step')
      return next()
    }, { prepend: true })
    ctx.on('tools/pre-execute', ({ agent }, next) => (this.#reach(agent, 'pre-execute'), next()))
    ctx.on('agent/request-error', ({ agent }, next) => (this.#reach(agent, 'request-error'), next()), { prepend: true })
    ctx.on('agent/turn-stopping', ({ agent }) => void this.#reach(agent, 'turn-stopping'))
    ctx.on('llm/stream', (request, next) => this.#stream(this.ctx.agents.currentInitiator(), request, next))
    ctx.on('agent/inbox/inserted', ({ agent, message }) => ledgerOf(agent)?.inserted(message))
    ctx.on('tools/result', (exec, result) => ledgerOf(exec.agent).toolEnded(exec, result))
    ctx.on('session/event', (session, event) => {
      if (LOGGED.test(event.type)) this.count(`dsh: ${event.type}`)
      if (event.type === 'turn/end') this.actors.get(session.id)?.sent.push(`the turn ended: ${event.data.reason.kind}`)
      ledgerOf(session)?.logged(event)
    })
  }

  async *#stream(agent, request, next) {
    const { sessionId, purpose } = isAside(request) ? {} : request
    // A run without Backstop has no side calls, so only a wild run may act on one.
    const reach = point => agent && (sessionId || this.kind === 'wild') && this.#reach(agent, sessionId ? (purpose ?? point) : `side ${point}`)
    this.#sideCalls += sessionId ? 0 : 1
    try {
      reach('request')
      for await (const chunk of next()) {
        reach('chunk')
        yield chunk
      }
    } finally {
      this.#sideCalls -= sessionId ? 0 : 1
      reach('hang-up')
    }
  }

  #answerAgent(request) {
    if (request.purpose) return 'So far: work on the build.'
    const actor = this.actors.get(request.sessionId)
    const { ledger, marks } = actor
    if (this.kind !== 'wild') actor.sent.push(transcribe(request))
    this.#checkPrivacy(actor, request.text)
    ledger.modelCalled()
    const number = marks.push({ account: ledger.account, signal: ledger.signal, calls: {}, refusals: 0 }) - 1
    const reply = agentReply(actor, `[${actor.name}#${number}]`)
    if (reply.overflow) throw overflow()
    return reply
  }

  /** A side call belongs to the newest reply that it quotes, even if it runs in the background of a later request. */
  #answerAside(request) {
    const actor = this.actors.get(this.ctx.agents.requireInitiator().id)
    this.#checkPrivacy(actor, request.text)
    const isOpinion = asksOpinion(request)
    if (isOpinion && !request.last.endsWith('fine or wrong>')) return this.#answerAtOnce(actor, request)
    const quoted = [...request.last.matchAll(MARK)].filter(([, name]) => name === actor.name)
    const number = Math.max(...quoted.map(([, , digits]) => Number(digits)))
    const mark = actor.marks[number]
    if (!mark) return this.fail(`${actor.name}: a side call about no reply: ${request.last.slice(0, 400)}`) ?? ''
    if (mark.signal.aborted && !request.signal.aborted) this.fail(`${actor.name}: a side call after a cancel`)

    if (request.model === 'fussy' && request.reasoningEffort !== 'high') {
      this.count('judge: effort refused')
      if (++mark.refusals > MAX_REFUSALS) this.fail(`${actor.name}: ${mark.refusals} refused efforts for one reply`)
      return { status: 400, message: 'unknown reasoning_effort' }
    }
    const what = isOpinion ? 'rescue opinions' : 'judge calls'
    const call = (mark.calls[what] = (mark.calls[what] ?? 0) + 1)
    if (!isOpinion) mark.account.spend(what)
    else if (call > MAX_ENDING_OPINIONS) this.fail(`${actor.name}: ${call} opinions on one reply`)
    return asideReply(new Random(this.seed, actor.name, number, what, call), { kind: this.kind, isOpinion, isFirstTry: call === 1, isHarsh: actor.isHarsh })
  }

  /** The gate and the breaker ask about what is happening now. */
  #answerAtOnce(actor, request) {
    const guard = /<steps-/.test(request.last) ? 'gate' : 'breaker'
    if (actor.ledger.signal.aborted && !request.signal.aborted && this.kind !== 'dry') this.fail(`${actor.name}: an opinion after a cancel`)
    if (guard === 'gate') actor.ledger.gateAsked()
    this.count(`${guard}: opinion asked`)
    return asideReply(new Random(this.seed, actor.name, actor.marks.length, guard), { kind: this.kind, isOpinion: true })
  }

  #checkPrivacy({ name }, text) {
    const stranger = new RegExp(`@[^${name[0]}\\W]\\b|\\[[^${name[0]}\\W][\\d.]*#`).exec(text)
    if (stranger) this.fail(`${name}: a request holds ${stranger[0]}, from another conversation`)
  }
}
