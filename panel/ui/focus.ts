import { useEffect, useRef } from 'react'

/**
 * When the focused control goes or is disabled, the browser sends a keyboard user back to the top of dsh's page.
 * Inside the element that gets this ref, the focus goes to what held that control, or else to `fallback`.
 */
export function useKeptFocus(fallback: string) {
  const root = useRef<HTMLDivElement>(null)
  useEffect(() => {
    const page = root.current
    if (!page) return undefined
    let path: EventTarget[] = []
    const remember = (event: Event) => void (path = event.composedPath())
    const observer = new MutationObserver(() => {
      const [control, ...holders] = path as HTMLElement[]
      const isGone = control && (!control.isConnected || control.matches(':disabled'))
      if (!isGone || ![document.body, control].includes(document.activeElement as HTMLElement)) return
      const holder = holders.find(({ isConnected, offsetHeight }) => isConnected && offsetHeight > 0)
      const next = holder && holder !== page ? holder : page.querySelector<HTMLElement>(fallback)
      next?.setAttribute('tabindex', '-1')
      next?.focus({ preventScroll: true })
    })
    observer.observe(page, { subtree: true, childList: true, attributeFilter: ['disabled'] })
    page.addEventListener('focusin', remember)
    return () => {
      observer.disconnect()
      page.removeEventListener('focusin', remember)
    }
  }, [fallback])
  return root
}
