/** The settings as the page shows them: the saved ones, under the user's unsaved changes. */
import { createContext, useContext, useEffect, useState } from 'react'
import { call, type Refusal } from '../api.ts'
import type { Field, Guard, Mode, SettingsView, Values } from '../generated.ts'
import { language, NAME, say } from '../host.ts'
import { notice } from '../notice.ts'
import { refresh } from '../poll.ts'
import { Store, useStore } from '../store.ts'

/** A pause in typing, after which the host checks the changes. */
const CHECK_MS = 250
const SAVED_SHOWN_MS = 5000
const STORAGE_KEY = `${NAME}:draft`

interface Draft {
  changes: Values
  /** The revision that the changes were made to, and its values. */
  revision: string
  saved: Values
}

export type Form = NonNullable<ReturnType<typeof useFormOf>>

export const FormContext = createContext<Form | undefined>(undefined)
export const useForm = () => useContext(FormContext) as Form

export const same = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b)

export function modeIn(values: Values, guard: Guard): Mode {
  if (!values[`${guard}.enabled`]) return 'off'
  return values[`${guard}.dryRun`] ? 'dry-run' : 'on'
}

export function sectionOf({ fields }: SettingsView, guard: Guard): { meaning: string; fields: Field[] } {
  const section = fields.find(({ key }) => key === guard)
  return section?.type === 'section' ? { meaning: section.meaning[language()], fields: section.fields } : { meaning: '', fields: [] }
}

/** Survives closing the page and reloading the tab, where the browser allows storage. */
const draft = new Store<Draft | null>(null)
try {
  draft.set(JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? 'null'))
} catch {}
draft.subscribe(() => {
  try {
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify(draft.value))
  } catch {}
})

const differing = (values: Values, from: Values): Values =>
  Object.fromEntries(Object.entries(values).filter(([key, value]) => !same(value, from[key])))

/** True if any change is left. */
function keep(next: Draft): boolean {
  draft.set(Object.keys(next.changes).length > 0 ? next : null)
  return draft.value !== null
}

export function useFormOf(settings: SettingsView | undefined) {
  const unsaved = useStore(draft)
  const [refusal, setRefusal] = useState<Refusal>()
  const [outcome, setOutcome] = useState<Refusal | 'saved'>()
  const [isSaving, setSaving] = useState(false)

  useEffect(() => {
    if (!unsaved) return setRefusal(undefined)
    const stale = new AbortController()
    const timer = setTimeout(async () => {
      const { error } = await call('check', { changes: unsaved.changes })
      if (!stale.signal.aborted) setRefusal(error)
    }, CHECK_MS)
    return () => {
      stale.abort()
      clearTimeout(timer)
    }
  }, [unsaved, language()])

  useEffect(() => {
    const timer = setTimeout(() => outcome === 'saved' && setOutcome(undefined), SAVED_SHOWN_MS)
    return () => clearTimeout(timer)
  }, [outcome])

  if (!settings) return undefined
  const changes = unsaved?.changes ?? {}

  const write = async (revision: string, written: Values, replaceBroken = false) => {
    // The buttons are only marked as disabled meanwhile, since a disabled one loses the focus.
    if (isSaving) return
    setSaving(true)
    const { value, error } = await call('save', { revision, changes: written, replaceBroken })
    await refresh('settings')
    setSaving(false)
    setOutcome(error ?? 'saved')
    if (error) return error
    // Whatever was not part of this save, or was typed meanwhile, stays unsaved.
    const rest = draft.value
    if (rest && (rest.revision === revision || written === changes)) {
      keep({ revision: value.revision, saved: { ...settings.values, ...written }, changes: differing(rest.changes, written) })
    }
    const title = say('A copy of the old file was kept, as it held text that the new one does not', '旧文件中有新文件未保留的内容，已为它留了一份副本')
    notice.set(value.backup ? { tone: 'info', title, detail: value.backup } : undefined)
  }

  /** For a button that is far from the save bar. */
  const writeAtOnce = async (written: Values, replaceBroken?: boolean) => {
    const error = await write(settings.revision, written, replaceBroken)
    if (!error) return
    setOutcome(undefined)
    notice.set({ tone: 'error', title: error.message })
  }

  return {
    settings,
    changes,
    values: { ...settings.values, ...changes },
    issues: Object.fromEntries(refusal?.issues?.map(({ key, message }) => [key, message]) ?? []),
    changedElsewhere: Object.keys(differing(settings.values, unsaved?.saved ?? settings.values)),
    outcome,
    isSaving,
    set(values: Values): boolean {
      setOutcome(undefined)
      const { revision, saved } = draft.value ?? { revision: settings.revision, saved: settings.values }
      return keep({ revision, saved, changes: differing({ ...draft.value?.changes, ...values }, settings.values) })
    },
    discard() {
      setOutcome(undefined)
      notice.set(undefined)
      draft.set(null)
    },
    save: () => write(unsaved?.revision ?? settings.revision, changes),
    saveOnTop: () => write(settings.revision, changes),
    replaceBroken: () => writeAtOnce(changes, true),
    enforce: (guard: Guard) => writeAtOnce({ [`${guard}.dryRun`]: false }),
  }
}
