import { ENDINGS } from './endings.js'
import { REVIEWS } from './reviews.js'
import { ROUNDS } from './rounds.js'
import { STREAMS } from './streams.js'

/** Each kind of opinion, with the guard that asks for it. */
const KINDS = /** @type {const} */ ([
  ['review', 'gate', REVIEWS],
  ['rounds', 'gate', ROUNDS],
  ['stream', 'breaker', STREAMS],
  ['ending', 'rescue', ENDINGS],
])

export const SITUATIONS = KINDS.flatMap(([kind, guard, situations]) => situations.map(situation => ({ ...situation, id: `${kind}/${situation.id}`, kind, guard })))

/**
 * `count` of them, shared evenly between the kinds, the labels and the languages.
 * @param {number} count
 */
export function sample(count) {
  const groups = [...Map.groupBy(SITUATIONS, ({ kind, stepsIn, language }) => `${kind} ${stepsIn} ${language}`).values()]
  const ranked = groups.flatMap(group => group.map((situation, rank) => ({ situation, rank })))
  return ranked.toSorted((a, b) => a.rank - b.rank || a.situation.language.localeCompare(b.situation.language)).slice(0, count).map(({ situation }) => situation)
}
