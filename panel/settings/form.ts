/** The settings as the page shows them: the saved ones, under the user's unsaved changes. */
import { createContext, useContext, useEffect, useState } from 'react'
import { call, useCurrent, type Refusal } from '../api.ts'
import type { Field, Guard, MendRequest, SaveRequest, SettingsView, Values } from '../generated.ts'
import { language, say } from '../host.ts'
import { notice } from '../notice.ts'
import { refresh } from '../poll.ts'
import { useStore } from '../store.ts'
import { differing, onTop, shownKeys } from './changes.ts'
import { draft, keep } from './draft.ts'
import { fullLabelOf } from './words.ts'

/** A pause in typing, after which the host checks the changes. */
const CHECK_MS = 250
const SAVED_SHOWN_MS = 5000

/** What a save also does about a file that has errors. */
type Repair = Pick<SaveRequest, 'replaceBroken' | 'mend'>

export type Form = NonNullable<ReturnType<typeof useFormOf>>

export const FormContext = createContext<Form | undefined>(undefined)
export const useForm = () => useContext(FormContext) as Form

export function sectionOf({ fields }: SettingsView, name: Guard | 'limits'): { meaning: string; fields: Field[] } {
  const section = fields.find(({ key }) => key === name)
  return section?.type === 'section' ? { meaning: section.meaning[language()], fields: section.fields } : { meaning: '', fields: [] }
}

export function useFormOf(settings: SettingsView | undefined) {
  const unsaved = useStore(draft)
  const [refusal, setRefusal] = useState<Refusal>()
  const [lastOutcome, setOutcome] = useState<Refusal | 'saved'>()
  const failure = useCurrent(lastOutcome === 'saved' ? undefined : lastOutcome)
  const outcome = lastOutcome === 'saved' ? lastOutcome : failure
  const [isSaving, setSaving] = useState(false)
  /** That of a save which met a conflict. */
  const [pendingRepair, setPendingRepair] = useState<Repair>()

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

  const merged = onTop(changes, unsaved?.saved ?? settings.values, settings)
  const changedElsewhere = differing(settings.values, unsaved?.saved ?? settings.values)

  const write = async (revision: string, written: Values, repair?: Repair) => {
    // The buttons are only marked as disabled meanwhile, since a disabled one loses the focus.
    if (isSaving) return
    setSaving(true)
    const { value, error } = await call('save', { revision, changes: written, ...repair })
    await refresh('settings')
    setSaving(false)
    setOutcome(error ?? 'saved')
    setPendingRepair(error && repair)
    if (error) return error
    // Whatever was not part of this save, or was typed meanwhile, stays unsaved.
    const rest = draft.value
    const hasAll = written === changes || written === merged
    if (rest && (rest.revision === revision || hasAll)) {
      const sent = { ...settings.values, ...(hasAll ? changes : written) }
      keep({ revision: value.revision, saved: sent, changes: differing(rest.changes, sent) })
    }
    const title = say('A copy of the old file was kept, as it held text that the new one does not', '旧文件中有新文件未保留的内容，已为它留了一份副本')
    notice.set(value.backup ? { tone: 'info', title, detail: value.backup } : undefined)
  }

  /** For a button that is far from the save bar. */
  const writeAtOnce = async (written: Values, repair?: Repair) => {
    const error = await write(settings.revision, written, repair)
    if (!error) return
    setOutcome(undefined)
    notice.set({ tone: 'error', title: error.message })
  }

  const set = (values: Values) => {
    setOutcome(undefined)
    const { revision = settings.revision, saved = settings.values, changes: earlier = {} } = draft.value ?? {}
    // Until the user changes a setting, the form shows what was last saved for it, by anyone.
    const startedNow = Object.keys(values).filter(key => !(key in earlier))
    const base = { ...saved, ...Object.fromEntries(startedNow.map(key => [key, settings.values[key]])) }
    keep({ revision, saved: base, changes: differing({ ...earlier, ...values }, settings.values) })
  }

  return {
    settings,
    changes,
    merged,
    values: { ...settings.values, ...changes },
    issues: Object.fromEntries(refusal?.issues?.map(({ key, message }) => [key, message]) ?? []),
    changedElsewhere,
    outcome,
    isSaving,
    set,
    /** As `set`, for values that the user did not type. Asks before it loses what they did type, and is false after a no. */
    overwrite(values: Values): boolean {
      const lost = shownKeys(differing(values, { ...settings.values, ...changes })).filter(key => key in changes)
      const names = lost.map(fullLabelOf).join('\n')
      const isAgreed = lost.length === 0 || confirm(say(`This replaces your unsaved changes to:\n${names}`, `以下未保存的修改将被替换：\n${names}`))
      if (isAgreed) set(values)
      return isAgreed
    },
    discard() {
      setOutcome(undefined)
      notice.set(undefined)
      draft.set(null)
    },
    save: () => write(unsaved?.revision ?? settings.revision, changes),
    saveOnTop: () => write(settings.revision, merged, pendingRepair),
    /** A file that has only gained an error since the first change is no conflict. One with other values is. */
    replaceBroken: () =>
      unsaved && Object.keys(changedElsewhere).length > 0
        ? write(unsaved.revision, changes, { replaceBroken: true })
        : writeAtOnce(changes, { replaceBroken: true }),
    mend: (mend: MendRequest) => writeAtOnce({}, { mend }),
    enforce: (guard: Guard) => writeAtOnce({ [`${guard}.dryRun`]: false }),
  }
}
