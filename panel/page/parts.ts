/** Which part of the page is shown, so that one part can link to another. */
import { Store } from '../store.ts'

/** Its place among the tabs. */
export const shownPart = new Store(0)

const GUARDS_PART = 1

/** `key` is a setting's, or a guard's for its whole card. */
export function showSetting(key: string): void {
  shownPart.set(GUARDS_PART)
  // By the next frame React has drawn that part.
  requestAnimationFrame(() => {
    const setting = document.querySelector(`.bs [data-setting="${CSS.escape(key)}"]`)
    setting?.scrollIntoView({ block: 'center' })
    setting?.querySelector<HTMLElement>('input:not([type=radio]), input:checked, select, textarea')?.focus({ preventScroll: true })
  })
}
