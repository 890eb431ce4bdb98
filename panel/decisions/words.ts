/** The host's wording, as labels. */
import { capitalised } from '../format.ts'
import { ACTION_WORDS, ACTIONS_THAT_STEP_IN, GUARD_WORDS, MODE_WORDS, type Action, type Decision, type Guard, type Mode } from '../generated.ts'
import { pick } from '../host.ts'

export const guardName = (guard: Guard): string => capitalised(pick(GUARD_WORDS[guard]))

export const modeName = (mode: Mode): string => capitalised(pick(MODE_WORDS[mode]))

export const actionName = (action: Action): string => capitalised(pick(ACTION_WORDS[action]))

export const stepsIn = ({ action }: Decision): boolean => ACTIONS_THAT_STEP_IN.some(other => other === action)
