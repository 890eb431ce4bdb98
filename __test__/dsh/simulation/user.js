// The simulated user, who also stands in for everything else that speaks to an agent.
import { setImmediate as tick } from 'node:timers/promises'
import { message } from '../../../testkit/script.js'
import { Random } from './random.js'

/** In one request, so that every request ends. */
const MAX_INTERFERENCES = 3
/** Points at which Backstop is at work get more than their share. */
const CHANCE = { chunk: 0.004, 'side chunk': 0.02, 'turn-stopping': 0.04, 'after turn-stopping': 0.06, 'request-error': 0.08 }
const USUAL_CHANCE = 0.012

export class User {
  #left = 0
  #pending = new Set()

  constructor(world, name) {
    Object.assign(this, { world, name, random: new Random(world.seed, name, 'user') })
  }

  get agent() {
    return this.handle.agent
  }

  #says(source) {
    return message(`${this.random.pick('Fix the build', '修一下构建', '继续')}, @${this.name}`, source)
  }

  async converse() {
    const { world, random } = this
    this.handle = await world.open(this.name)
    for (let requests = random.between(3, 12); requests > 0; requests--) {
      this.#left = random.chance(0.3) ? 0 : MAX_INTERFERENCES
      const opening = random.weighted({ say: 20, goal: 1, schedule: 1, news: 1, reopen: 0.5, compact: 0.5 })
      world.count(`request: ${opening}`)
      await this.#openings[opening]()
      await this.#settle()
    }
    this.#left = 0
  }

  #openings = {
    say: () => this.agent.followup(this.#says()),
    schedule: () => this.agent.followup(this.#says({ kind: 'plugin', plugin: 'schedule' })),
    news: () => this.agent.followup(this.#says({ kind: 'plugin', plugin: 'jobs' })),
    goal: () => {
      const { goals } = this.world.ctx
      const old = goals.get(this.agent)
      if (old) goals.clear(this.agent, { id: old.id, revision: old.revision })
      goals.create(this.agent, { objective: `A green build, @${this.name}`, maxGoalRounds: 2 })
    },
    compact: () => {
      // If a message is queued and cancelled meanwhile, dsh starts no round of the next goal, with or without Backstop.
      this.#left = 0
      // It fails when there is too little to compact.
      return this.world.ctx.compaction.compactNow(this.agent, new AbortController().signal).catch(() => {})
    },
    reopen: async () => (this.handle = await this.world.reopen(this.handle)),
  }

  async #settle() {
    const goalGoesOn = () => {
      const goal = this.world.ctx.goals.get(this.agent)
      return goal?.phase === 'active' && goal.activation === 'armed'
    }
    do await Promise.all([this.agent.whenIdle(), tick(), ...this.#pending])
    while (this.agent.status !== 'idle' || this.#pending.size > 0 || goalGoesOn())
  }

  /**
   * A conversation of this user's has reached `point`. Runs that are compared act on the spot. A wild one first lets
   * some promise jobs pass, which reaches the awaits between the points.
   */
  reach(point) {
    const { world, random } = this
    if (this.#left === 0 || !random.chance(CHANCE[point] ?? USUAL_CHANCE)) return
    this.#left--
    const shared = world.kind === 'apart' ? 0 : 1
    const deed = random.weighted({ cancel: 3, stop: 3, interject: 2, queue: 2, remind: 1, command: 1, reload: 2 * shared, reconfigure: shared })
    const jobs = world.kind === 'wild' ? random.between(0, random.pick(0, 8, 40)) : 0
    const done = (async () => {
      for (let job = 0; job < jobs; job++) await null
      world.count(`user: ${deed}`)
      if (deed === 'cancel' || deed === 'stop') world.count(`cancel at: ${point}`)
      await this.#deeds[deed]()
      this.#pending.delete(done)
    })()
    this.#pending.add(done)
  }

  #deeds = {
    cancel: () => this.agent.cancel({ kind: 'user' }),
    /** The web UI's stop button keeps what is queued. */
    stop: () => this.agent.cancel({ kind: 'user' }, { keepInbox: true }),
    interject: () => this.agent.steer(this.#says()),
    queue: () => this.agent.followup(this.#says()),
    remind: () => this.agent.inject(this.#says({ kind: 'plugin', plugin: 'other' })),
    command: () => this.world.command(this.agent, this.random.pick('', 'off', 'on', 'on', 'unlock')),
    reload: () => this.world.reload(this.random.between(0, 3)),
    reconfigure: () => this.world.reconfigure(new Random(this.random.next())),
  }
}
