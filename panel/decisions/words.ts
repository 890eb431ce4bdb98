/** The host's wording, as labels. */
import { capitalised } from '../format.ts'
import { ACTION_WORDS, ACTIONS_THAT_STEP_IN, FOLLOWED_WORDS, GUARD_WORDS, MODE_WORDS, type Action, type Decision, type Followed, type Guard, type Mode } from '../generated.ts'
import { pick, say } from '../host.ts'
import { titleOf } from '../sessions.ts'

export const guardName = (guard: Guard): string => capitalised(pick(GUARD_WORDS[guard]))

export const modeName = (mode: Mode): string => capitalised(pick(MODE_WORDS[mode]))

export const actionName = (action: Action): string => capitalised(pick(ACTION_WORDS[action]))

export const followedName = (followed: Followed): string => capitalised(pick(FOLLOWED_WORDS[followed]))

export const turnName = (turn: number): string => say(`Turn ${turn}`, `第 ${turn} 回合`)

export const subagentName = (session: string): string => say(`Subagent: ${titleOf(session)}`, `子智能体：${titleOf(session)}`)

/** The host's word for a record that names no model. */
export const modelName = (model: string): string => (model === 'unknown' ? say('unknown', '未知') : model)

export const stepsIn = ({ action }: Pick<Decision, 'action'>): boolean => ACTIONS_THAT_STEP_IN.some(other => other === action)

/** Giving up is an intervention too, if it fails the turn. */
export const intervenes = (decision: Pick<Decision, 'action' | 'endsTurn'>): boolean => stepsIn(decision) || Boolean(decision.endsTurn)
