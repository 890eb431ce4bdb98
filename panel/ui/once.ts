import type { MouseEvent } from 'react'

/** For a button that becomes another one under the pointer: the second click of a double click does nothing. */
export const once = (action: () => unknown) => (event: MouseEvent) => void (event.detail <= 1 && action())
