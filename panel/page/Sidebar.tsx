/** The way in from dsh's sidebar. */
import { say } from '../host.ts'
import { usePoll } from '../poll.ts'
import { draft } from '../settings/draft.ts'
import { Store, useStore } from '../store.ts'
import { Dialog } from '../ui/Dialog.tsx'
import { Icon } from '../ui/Icon.tsx'
import { Page } from './Page.tsx'

/** With the page closed, a broken file only has to be noticed eventually. */
const WATCH_MS = 15_000

export const hasNativePage = new Store(false)
const isOpen = new Store(false)

/** Wears a dot while the page has a banner to show, or unsaved changes. */
export function SidebarIcon({ size = 16 }: { size?: number }) {
  const { data, error } = usePoll('settings', {}, WATCH_MS)
  const isUnsaved = useStore(draft) !== null
  const needsAttention = isUnsaved || error?.kind === 'addon' || Boolean(data?.fileIssues.length || data?.config.issues.length || data?.faults.length)
  return (
    <span className="bs-sidebar-icon">
      <Icon name="backstop" size={size} />
      {needsAttention && <i role="img" aria-label={say('Needs attention', '需要处理')} />}
    </span>
  )
}

export function SidebarButton({ wide }: { wide: boolean }) {
  const open = useStore(isOpen)
  if (useStore(hasNativePage)) return null
  return (
    <button
      type="button"
      className="bs bs-sidebar-button"
      data-wide={wide}
      title={wide ? undefined : 'Backstop'}
      aria-label="Backstop"
      aria-haspopup="dialog"
      aria-expanded={open}
      onClick={() => isOpen.set(true)}
    >
      <SidebarIcon size={wide ? 16 : 18} />
      {wide && 'Backstop'}
    </button>
  )
}

export function PageDialog() {
  const close = () => isOpen.set(false)
  if (!useStore(isOpen)) return null
  return (
    <Dialog label="Backstop" className="bs-dialog" onClose={close}>
      <Page onClose={close} />
    </Dialog>
  )
}
