// One seed's worth of simulation, and the properties that compare whole runs.
import { isDeepStrictEqual } from 'node:util'
import { message } from '../../../testkit/script.js'
import { ROUTE, startHost } from './host.js'
import { playHonest, playRunaway } from './promises.js'
import { Random } from './random.js'
import { World } from './world.js'

const KINDS = {
  /** Anything may happen between any two awaits. */
  wild: 14,
  /** Played again with one conversation alone. */
  apart: 2,
  /** A well-behaved model; played again without Backstop. */
  healthy: 2,
  /** Every guard in dry run; played again without Backstop. */
  dry: 2,
  /** The two promises, each in a conversation that nobody disturbs. */
  honest: 2,
  runaway: 3,
}

/** Returns what went wrong, a line each. `count` is told of each thing that happens with Backstop loaded. */
export async function playEpisode(seed, count) {
  const random = new Random(seed, 'episode')
  const kind = random.weighted(KINDS)
  count(`episode: ${kind}`)
  if (kind === 'honest') return playHonest(random, count)
  if (kind === 'runaway') return playRunaway(random, count)
  const names = ['a', 'b', 'c', 'd'].slice(0, random.between(kind === 'apart' ? 2 : 1, 4))
  const world = new World({ seed, kind, guarded: true, count })
  const twin = new World({ seed, kind, guarded: kind === 'apart', count() {} })
  try {
    await world.play(names)
    await resumeWithoutBackstop(world)
    if (kind !== 'wild') {
      await twin.play(kind === 'apart' ? [random.pick(...names)] : names)
      compare(world, twin)
    }
    return world.failures
  } finally {
    world.remove()
    twin.remove()
  }
}

function compare(world, twin) {
  const other = twin.guarded ? 'alone' : 'without Backstop'
  for (const [name, expected] of Object.entries(twin.sent)) {
    const actual = world.sent[name] ?? []
    const at = [...expected, undefined].findIndex((request, index) => request !== actual[index])
    if (at >= 0) world.fail(`${name}: entry ${at} differs from the run ${other}:\n  ${actual[at]?.slice(-600)}\n  ${expected[at]?.slice(-600)}`)
    world.count(`requests compared with the run ${other}`, expected.filter(entry => entry.startsWith('[')).length)
  }
}

/** dsh's own loader reads each log back, and the conversation goes on. */
async function resumeWithoutBackstop(world) {
  const host = await startHost({ root: world.root, agent: ['Still here.'] })
  try {
    for (const [id, { name, history }] of world.actors) {
      const { agent } = await host.ctx.agents.resume({ resumeSessionId: id, agentOptions: ROUTE })
      const loaded = agent.session.deriveMessages()
      if (!isDeepStrictEqual(loaded, history)) world.fail(`${name}: ${history.length} messages load as ${loaded.length}, ending ${JSON.stringify(loaded.at(-1))}`)
      agent.followup(message('Are you there?'))
      await agent.whenIdle()
      const { reason } = agent.session.events.findLast(({ type }) => type === 'turn/end').data
      if (reason.kind !== 'completed') world.fail(`${name}: the resumed turn ended with ${JSON.stringify(reason)}`)
      world.count('logs resumed')
    }
  } finally {
    await host.close()
  }
}
