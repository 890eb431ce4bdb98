// Keeps the books on one conversation from what dsh shows, and never from what Backstop says of itself.

export const isOurs = ({ source }) => source.plugin === 'dsh-backstop'
const startsWork = ({ source }) => source.kind === 'user' || source.kind === 'goal' || source.plugin === 'schedule'
const PROVIDER_CODES = ['SERVER', 'AUTH', 'STREAM_CLOSED', 'EMPTY_RESPONSE', 'CONTEXT_WINDOW_EXCEEDED']
/** What one more ending may cost, when it is someone else who keeps the turn going. */
const ONE_ENDING = { 'judge calls': 2 }
const GATE_COUNTS = ['futile steps', 'denied steps']
/** This many steps that run a tool renew these budgets. */
const RENEWING_STEPS = { rescues: 5, retries: 1 }

/** What was added to one request, against the bound. */
export class Account {
  #spent = {}
  #goodSteps = {}
  /** Each load of the plugin has budgets of its own. */
  loads = 1
  foreignEndings = 0
  /** By a command, new settings or an unload, any of which may lift the gate. */
  wasDisturbed = false

  constructor(world, name) {
    Object.assign(this, { world, name, bound: { ...world.bound } })
  }

  /** Settings that change on the way allow the larger of the two. */
  widen(bound) {
    this.wasDisturbed = true
    for (const [what, most] of Object.entries(bound)) this.bound[what] = Math.max(this.bound[what], most)
  }

  spend(what) {
    const spent = (this.#spent[what] = (this.#spent[what] ?? 0) + 1)
    this.#goodSteps[what] = 0
    const most = this.bound[what] * this.loads + (ONE_ENDING[what] ?? 0) * this.foreignEndings
    if (spent > most) this.world.fail(`${this.name}: ${spent} ${what} in one request, but the bound is ${most}`)
    if (spent === most) this.world.count(`bound reached: ${what}`)
  }

  noteGoodStep() {
    for (const [what, steps] of Object.entries(RENEWING_STEPS)) if (++this.#goodSteps[what] === steps) this.#spent[what] = 0
  }

  get mustHalt() {
    return this.loads === 1 && !this.wasDisturbed && this.bound['futile steps'] > 0 && this.#spent['futile steps'] === this.bound['futile steps']
  }

  restartGate() {
    for (const what of GATE_COUNTS) this.#spent[what] = 0
  }
}

export class Ledger {
  /** The signal of the turn that is under way, or of the last one. */
  signal
  #steps = 0
  #step = { denied: false, ran: false }
  #interrupted = false
  /** The step after which each of our messages was sent, and its turn's signal. */
  #sent = new Map()

  constructor(world, name) {
    Object.assign(this, { world, name, account: new Account(world, name) })
  }

  #fail(what) {
    this.world.fail(`${this.name}: ${what}`)
  }

  beginStep({ messages, step, signal }) {
    this.signal = signal
    this.#steps++
    if (this.#step.isGood) this.account.noteGoodStep()
    if (messages.some(startsWork) || (step === 1 && !messages.some(isOurs))) this.account = new Account(this.world, this.name)
    else if (!messages.some(isOurs) && messages.length > 0 && !this.#step.ran && !this.#step.denied) this.account.foreignEndings++
    if (messages.filter(isOurs).length > 1) this.#fail('two instructions for one stop')
    this.#step = { denied: false, ran: false }
    this.#interrupted = false
  }

  inserted(message) {
    if (!isOurs(message)) return
    if (this.signal.aborted) this.#fail('steered after a cancel')
    this.#sent.set(message.id, { step: this.#steps, signal: this.signal })
    this.account.spend(/sent the reply back|退回/i.test(message.source.summary) ? 'reworks' : 'rescues')
  }

  /** The gate may ask once at the start of a step and once at its end, with two tries each. A review of the step before may still be at its second. */
  gateAsked() {
    this.#step.opinions = (this.#step.opinions ?? 0) + 1
    if (this.#step.opinions > 5) this.#fail('too many opinions of the gate in one step')
  }

  modelCalled() {
    if (this.account.mustHalt) this.#fail('the model was called again after the last futile step')
    if (this.#interrupted) this.account.spend(this.#interrupted === 'BACKSTOP_CAP' ? 'rescues' : 'retries')
    this.#interrupted = false
  }

  toolEnded({ name }, { isError, content }) {
    const isDenial = isError && content[0].text.includes('Backstop')
    this.#step.isGood ||= !isDenial || name === 'run_code'
    if (name === 'run_code') return
    this.#step[isDenial ? 'denied' : 'ran'] = true
    this.#step.lacksAnswers ||= isDenial && /still missing|还缺/.test(content[0].text)
    if (!isDenial && name !== 'read' && name !== 'glob') this.account.restartGate()
  }

  logged({ type, data }) {
    if (type === 'assistant/chunk') this.#interrupted = /^BACKSTOP.*/.exec(data.chunk.reason?.failure?.code)?.[0]
    // An unload in the instant of a cut leaves the error to dsh's own retry policy.
    else if (type === 'llm/retry' && this.world.wasReloaded) this.#interrupted = false
    else if (type === 'user/message' && isOurs(data)) this.#delivered(data)
    else if (type === 'step/end' && this.#step.lacksAnswers) for (const what of GATE_COUNTS.slice(this.#step.ran ? 1 : 0)) this.account.spend(what)
    else if (type === 'turn/end') this.#ended(data.reason)
  }

  #delivered({ id, content }) {
    const { step, signal } = this.#sent.get(id) ?? { step: this.#steps, signal: this.signal }
    if (signal.aborted) this.#fail('a message from a cancelled turn reached the model')
    if (this.#steps > step + 1) this.#fail(`a message reached the model ${this.#steps - step} steps after the one that it is about`)
    if (/blocker=|卡点=|your last reply|最后一条回复/.test(content[0].text)) this.account.restartGate()
  }

  #ended({ kind, error }) {
    this.world.count(`turn ended: ${error?.code ?? kind}`)
    if (error && !error.code.startsWith('BACKSTOP') && !PROVIDER_CODES.includes(error.code)) this.#fail(`a turn failed: ${error.message}`)
  }
}
