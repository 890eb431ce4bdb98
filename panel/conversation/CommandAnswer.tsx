/** What `/backstop` answers. dsh's own row would clip it to one line. */
import { useEffect, useRef } from 'react'
import type { CommandResult } from '../host.ts'
import { Store, useStore } from '../store.ts'
import { Icon } from '../ui/Icon.tsx'

/** The answer to the command that was last typed in this page. */
export const lastAnswer = new Store<{ session: string; outcome: CommandResult } | undefined>(undefined)

export function CommandAnswer({ node: { args, outcome } }: { node: { args?: string | null; outcome: CommandResult | null } }) {
  const answer = useRef<HTMLDivElement>(null)
  // During a turn, and after one that failed with files edited, dsh 0.2 folds a command in with the tool calls.
  // This is how a browser asks a page to unfold what its search has found.
  useEffect(() => {
    const frame = requestAnimationFrame(() => answer.current?.closest('[data-step-process-body][hidden]')?.dispatchEvent(new Event('beforematch')))
    return () => cancelAnimationFrame(frame)
  }, [])
  return (
    <div ref={answer} className="bs bs-answer" data-tone={outcome?.kind === 'error' ? 'error' : undefined}>
      <p className="bs-hint"><Icon name="backstop" size={14} /><code>/backstop {args?.trim()}</code></p>
      {outcome?.text?.split('\n').map((line, index) => <p key={index}>{line}</p>)}
    </div>
  )
}

/** Before the first message dsh draws no chat, and so no answer. */
export function EarlyAnswer({ sessionId }: { sessionId: string }) {
  const answer = useStore(lastAnswer)
  return answer?.session === sessionId && <div className="bs-early-answer" role="status"><CommandAnswer node={answer} /></div>
}
