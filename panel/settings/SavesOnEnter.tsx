import type { KeyboardEvent, ReactNode } from 'react'
import { useForm } from './form.ts'

/** The key code that Safari gives to the Enter that ends a Chinese word. */
const COMPOSING = 229

/** Enter saves from any field. In one of several lines it needs Ctrl or ⌘. */
export function SavesOnEnter({ className, children }: { className: string; children: ReactNode }) {
  const { changes, save } = useForm()
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== 'Enter' || event.repeat || event.nativeEvent.isComposing || event.keyCode === COMPOSING) return
    if (!(event.target instanceof HTMLInputElement || event.ctrlKey || event.metaKey)) return
    event.preventDefault()
    if (Object.keys(changes).length > 0) void save()
  }
  return <div className={className} onKeyDown={onKeyDown}>{children}</div>
}
