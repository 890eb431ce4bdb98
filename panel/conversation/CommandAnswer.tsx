/** What `/backstop` answers. dsh's own row would clip it to one line. */
import type { CommandResult } from '../host.ts'
import { Store, useStore } from '../store.ts'
import { Icon } from '../ui/Icon.tsx'

/** The answer to the command that was last typed in this page. */
export const lastAnswer = new Store<{ session: string; outcome: CommandResult } | undefined>(undefined)

export function CommandAnswer({ node: { args, outcome } }: { node: { args?: string | null; outcome: CommandResult | null } }) {
  return (
    <div className="bs bs-answer" data-tone={outcome?.kind === 'error' ? 'error' : undefined}>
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
