/** Backstop's part of a conversation's header, and the places that stand in for it. */
import { useLayoutEffect, useRef } from 'react'
import type { SessionProps } from '../host.ts'
import { useStore } from '../store.ts'
import { EarlyAnswer } from './CommandAnswer.tsx'
import { HeaderCount } from './HeaderCount.tsx'
import { headerRoom, shownHeaders } from './layout.ts'
import { Switches } from './Switches.tsx'

/** The widths of a header below which our part, whole or short, would push out the title or slide under dsh's own buttons. */
const [ALL_PX, SHORT_PX] = [960, 720]

export function Header(props: SessionProps) {
  const { sessionId } = props
  const part = useRef<HTMLSpanElement>(null)
  useLayoutEffect(() => {
    shownHeaders.set([...shownHeaders.value, sessionId])
    const header = part.current?.closest('header') ?? document.body
    const measure = () => headerRoom.set(header.clientWidth >= ALL_PX ? 'all' : header.clientWidth >= SHORT_PX ? 'short' : 'none')
    const observer = new ResizeObserver(measure)
    observer.observe(header)
    measure()
    return () => {
      observer.disconnect()
      shownHeaders.set(shownHeaders.value.toSpliced(shownHeaders.value.indexOf(sessionId), 1))
    }
  }, [sessionId])
  const room = useStore(headerRoom)
  return <span ref={part} className="bs bs-header">{room !== 'none' && <Controls {...props} isShort={room === 'short'} />}</span>
}

function Controls({ isShort, ...props }: SessionProps & { isShort?: boolean }) {
  return (
    <>
      <HeaderCount sessionId={props.sessionId} isShort={isShort} />
      <Switches {...props} />
    </>
  )
}

/** Until there is a header, the switches stand in the message box. */
export function InMessageBox(props: SessionProps) {
  return useStore(shownHeaders).includes(props.sessionId) ? null : <Switches {...props} isAlone />
}

/** Takes what has no other place: an answer while there is no chat, and our part of a narrow header. */
export function AboveMessageBox(props: SessionProps) {
  const hasHeader = useStore(shownHeaders).includes(props.sessionId)
  const room = useStore(headerRoom)
  if (!hasHeader) return <EarlyAnswer sessionId={props.sessionId} />
  return room === 'none' && <div className="bs bs-dock"><span className="bs-header"><Controls {...props} isShort /></span></div>
}
