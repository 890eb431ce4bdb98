// Plays one scenario in a throwaway dsh.
import { Dsh } from '../__test__/support/dsh.js'

/** @import { Scenario } from './scenarios.js' */

/** @param {Scenario} scenario */
export function playWithout({ files, task, agent }) {
  return new Dsh({ files }).run(task, { agent })
}

/** @param {Scenario} scenario */
export async function playWith({ files, task, agent, aside, config }) {
  return (await Dsh.withBackstop({ files })).run(task, { agent, aside, config })
}
