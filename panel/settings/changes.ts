/** What differs between two sets of settings, and how the changes of two people combine. */
import { GUARDS, HEADLESS_OPT_IN, type Criterion, type Guard, type Imported, type Mode, type SettingsView, type Values } from '../generated.ts'

export const CRITERIA = 'judge.criteria'
export const EXCEPTIONS = 'judge.exceptions'

export const same = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b)

export function modeIn(values: Values, guard: Guard): Mode {
  if (!values[`${guard}.enabled`]) return 'off'
  return values[`${guard}.dryRun`] ? 'dry-run' : 'on'
}

/** The guard whose mode `key` is half of. */
export const modeOwnerOf = (key: string): Guard | undefined => GUARDS.find(guard => key === `${guard}.enabled` || key === `${guard}.dryRun`)

/** Those of `values` that differ from `from`. A mode is two keys, and differs with both or with neither. */
export function differing(values: Values, from: Values): Values {
  const all = { ...from, ...values }
  const differs = (key: string) => {
    const guard = modeOwnerOf(key)
    return guard ? modeIn(all, guard) !== modeIn(from, guard) : !same(all[key], from[key])
  }
  return Object.fromEntries(Object.entries(all).filter(([key]) => differs(key)))
}

/** One key for each setting as the user sees it, so only one for a mode. */
export const shownKeys = (changes: Values): string[] => Object.keys(changes).filter(key => !(modeOwnerOf(key) && key.endsWith('.dryRun')))

/** With none of their own, the user edits a copy of these. */
export const inheritedCriteria = ({ hasCriteriaFile, fileCriteria, builtInCriteria }: SettingsView): Criterion[] =>
  hasCriteriaFile ? (fileCriteria ?? []) : builtInCriteria

/** What an import puts into the form. A key of the judge that is at its default is no change, and yet opts in to judging headless runs. */
export function importedValues({ values, judgesHeadless }: Imported, settings: SettingsView): Values {
  const changesJudge = (from: Values) => Object.keys(differing(values, from)).some(key => key.startsWith('judge.'))
  const isKept = settings.judgesHeadless && !changesJudge(settings.values)
  return judgesHeadless && !isKept && !changesJudge(settings.defaults) ? { ...values, [HEADLESS_OPT_IN]: true } : values
}

/** `changes`, which were made to `base`, for saving over what someone else has saved since. Lists are merged item by item. */
export function onTop(changes: Values, base: Values, settings: SettingsView): Values {
  const merge = (key: string, mine: unknown) => {
    const lists = [base[key], mine, settings.values[key]]
    if (!lists.every(Array.isArray) || same(lists[0], lists[2])) return mine
    const [before = [], ours = [], theirs = []] = lists.map(list => (key === CRITERIA && list.length === 0 ? inheritedCriteria(settings) : list))
    const list = mergedList(byName(before), byName(ours), byName(theirs))
    return key === CRITERIA && same(list, inheritedCriteria(settings)) ? [] : list
  }
  return Object.fromEntries(Object.entries(changes).map(([key, mine]) => [key, merge(key, mine)]))
}

type Item = string | Criterion
type Items = Map<string, Item>

/** A criterion is known by its id, if it has one. Twins are told apart by their order. */
function byName(list: Item[]): Items {
  const items: Items = new Map()
  for (const item of list) {
    let name = typeof item === 'string' ? item : item.id || item.text
    while (items.has(name)) name += '\n'
    items.set(name, item)
  }
  return items
}

function mergedList(base: Items, mine: Items, theirs: Items): Item[] {
  const sharedOrder = (of: Items, other: Items) => [...of.keys()].filter(name => other.has(name))
  const isReordered = !same(sharedOrder(mine, base), sharedOrder(base, mine))
  const names = new Set((isReordered ? [mine, theirs] : [theirs, mine]).flatMap(items => [...items.keys()]))
  return [...names].flatMap(name => mergedItem(base.get(name), mine.get(name), theirs.get(name)) ?? [])
}

/** An edit wins over a deletion. Of two edits to the same part of a criterion, mine wins. */
function mergedItem(base?: Item, mine?: Item, theirs?: Item): Item | undefined {
  if (same(mine, base)) return theirs
  if (same(theirs, base)) return mine
  if (typeof base !== 'object' || typeof mine !== 'object' || typeof theirs !== 'object') return mine ?? theirs
  return { ...theirs, ...differing({ ...mine }, { ...base }) }
}
