/** The page: its three parts, between the banners and the save bar. */
import { useId, type KeyboardEvent } from 'react'
import { say } from '../host.ts'
import { Overview } from '../overview/Overview.tsx'
import { usePoll } from '../poll.ts'
import { Criteria } from '../settings/Criteria.tsx'
import { FormContext, useFormOf } from '../settings/form.ts'
import { Guards } from '../settings/Guards.tsx'
import { useStore } from '../store.ts'
import { Boundary } from '../ui/Boundary.tsx'
import { IconButton } from '../ui/controls.tsx'
import { useKeptFocus } from '../ui/focus.ts'
import { Banners, Unavailable } from './Banners.tsx'
import { shownPart } from './parts.ts'
import { SaveBar } from './SaveBar.tsx'
import { Transfer } from './Transfer.tsx'

const PARTS = [
  { name: () => say('Overview', '概览'), Content: Overview },
  { name: () => say('Guards', '防护'), Content: Guards },
  { name: () => say('Criteria', '评审标准'), Content: Criteria },
] as const

export function Page({ onClose }: { onClose?: () => void }) {
  const id = useId()
  const shown = useStore(shownPart)
  const { data, error } = usePoll('settings', {})
  const form = useFormOf(data)
  const page = useKeptFocus('[role=tabpanel]')
  const { Content } = PARTS[shown] ?? PARTS[0]

  const onKeyDown = (event: KeyboardEvent) => {
    const last = PARTS.length - 1
    const next = { ArrowLeft: shown ? shown - 1 : last, ArrowRight: shown < last ? shown + 1 : 0, Home: 0, End: last }[event.key]
    if (next === undefined) return
    event.preventDefault()
    shownPart.set(next)
    document.getElementById(`${id}${next}`)?.focus()
  }

  return (
    <FormContext.Provider value={form}>
      <div ref={page} className="bs bs-page">
        <header className="bs-page-header">
          <h2>Backstop</h2>
          <div role="tablist" aria-label="Backstop" onKeyDown={onKeyDown}>
            {PARTS.map(({ name }, index) => (
              <button
                key={index}
                id={`${id}${index}`}
                type="button"
                role="tab"
                aria-selected={index === shown}
                aria-controls={id}
                tabIndex={index === shown ? 0 : -1}
                onClick={() => shownPart.set(index)}
              >
                {name()}
              </button>
            ))}
          </div>
          <div className="bs-actions">
            {form && <Transfer />}
            {onClose && <IconButton icon="close" label={say('Close', '关闭')} onClick={onClose} />}
          </div>
        </header>
        {/* Outside the scrolling part, so that no banner can be missed. */}
        <div className="bs-banners">
          {error && <Unavailable error={error} />}
          {form && <Banners />}
        </div>
        <div key={shown} id={id} className="bs-page-body" role="tabpanel" aria-labelledby={`${id}${shown}`}>
          <Boundary>{form && <Content />}</Boundary>
        </div>
        {form && <SaveBar />}
      </div>
    </FormContext.Provider>
  )
}
