import { useLayoutEffect, useRef, useState, type CSSProperties, type ReactNode } from 'react'

/** A native modal dialog: the browser holds the focus inside, closes it on Escape and gives the focus back. */
export function Dialog(props: { label: string; className: string; style?: CSSProperties; onClose(): void; children: ReactNode }) {
  const dialog = useRef<HTMLDialogElement>(null)
  useLayoutEffect(() => {
    const element = dialog.current
    element?.showModal()
    return () => element?.close()
  }, [])
  return (
    <dialog
      ref={dialog}
      className={`bs ${props.className}`}
      style={props.style}
      aria-label={props.label}
      // In the macOS app, a click above dsh's header would otherwise drag the window.
      data-window-drag-exclude=""
      onClose={props.onClose}
      // dsh's own use of Escape must not fire as well.
      onKeyDown={event => event.key === 'Escape' && event.stopPropagation()}
      onMouseDown={event => event.target === event.currentTarget && props.onClose()}
    >
      {props.children}
    </dialog>
  )
}

const POPOVER_WIDTH = 400
const MARGIN = 8

/** A small button that opens to more, on whichever side has the room. */
export function Popover({ label, summary, tone, children }: { label: string; summary: ReactNode; tone?: string; children: ReactNode }) {
  const [place, setPlace] = useState<CSSProperties>()
  const open = ({ left, top, bottom }: DOMRect) => {
    const width = Math.min(POPOVER_WIDTH, innerWidth - 2 * MARGIN)
    const below = innerHeight - bottom
    setPlace({
      width,
      left: Math.min(left, innerWidth - width - MARGIN),
      maxHeight: Math.max(top, below) - 2 * MARGIN,
      ...(top > below ? { bottom: innerHeight - top + MARGIN / 2 } : { top: bottom + MARGIN / 2 }),
    })
  }
  return (
    <>
      <button
        type="button"
        className="bs bs-chip"
        data-tone={tone}
        title={label}
        aria-label={label}
        aria-haspopup="dialog"
        aria-expanded={Boolean(place)}
        onClick={event => open(event.currentTarget.getBoundingClientRect())}
      >
        {summary}
      </button>
      {place && (
        <Dialog label={label} className="bs-popover" style={place} onClose={() => setPlace(undefined)}>
          <div>{children}</div>
        </Dialog>
      )}
    </>
  )
}
