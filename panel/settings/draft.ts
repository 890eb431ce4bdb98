/** The user's unsaved changes. They survive closing the page and reloading the tab, where the browser allows storage. */
import type { Values } from '../generated.ts'
import { NAME } from '../host.ts'
import { Store } from '../store.ts'

const STORAGE_KEY = `${NAME}:draft`

export interface Draft {
  changes: Values
  /** The revision at the first change. */
  revision: string
  /** The values that the changes were made to. */
  saved: Values
}

export const draft = new Store<Draft | null>(null)

/** Closing the tab would lose them, so the browser asks first. */
const askFirst = (event: Event) => event.preventDefault()

draft.subscribe(() => {
  if (draft.value) addEventListener('beforeunload', askFirst)
  else removeEventListener('beforeunload', askFirst)
  try {
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify(draft.value))
  } catch {}
})
try {
  draft.set(JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? 'null'))
} catch {}

export function keep(next: Draft): void {
  draft.set(Object.keys(next.changes).length > 0 ? next : null)
}
