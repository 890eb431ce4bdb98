/** Carrying on after a turn that Backstop ended. */
import { useState } from 'react'
import type { Refusal } from '../api.ts'
import { say, type Chat, type SessionProps } from '../host.ts'
import { handleOf, listed } from '../sessions.ts'

/** Read from dsh's own record of the last turn, so that it still shows after a restart. A subagent is its parent's to continue. */
export function useIsHalted({ sessionId, useSession, useChat }: SessionProps): boolean {
  const endedByUs = (chat?: Chat) => {
    const { turns, turnOrder } = chat?.timeline ?? {}
    return turns?.get(turnOrder?.at(-1) ?? 0)?.end?.data.reason.error?.code?.startsWith('BACKSTOP_') ?? false
  }
  const isHalted = useChat ? useChat(endedByUs) : useSession?.(({ chat }) => endedByUs(chat))
  return isHalted === true && listed(sessionId)?.origin !== 'subagent'
}

/** Does what the user would: sends a message, and resumes the goal that the halt stopped. One that they paused stays paused. */
export function Continue({ sessionId, useProjection, onRefusal }: SessionProps & { onRefusal(refusal: Refusal): void }) {
  const [isBusy, setBusy] = useState(false)
  // A turn that fails leaves its goal active, but starts no further round of it.
  const hasStoppedGoal = useProjection?.('goal')?.goal.phase === 'active'

  const carryOn = async () => {
    setBusy(true)
    const handle = handleOf(sessionId)
    const sent = await handle?.prompt([{ type: 'text', text: say('Continue.', '继续。') }], 'queue')
    if (sent?.ok) return hasStoppedGoal && handle?.command('/goal resume')
    onRefusal({ kind: 'failed', message: sent?.error.message ?? say('Send a message instead.', '请改为发送一条消息。'), issues: [] })
    return setBusy(false)
  }
  const title = hasStoppedGoal ? say('Send “Continue.” and resume the goal', '发送“继续。”并恢复目标') : say('Send “Continue.”', '发送“继续。”')
  return (
    <button type="button" className="bs-chip" data-tone="info" title={title} aria-disabled={isBusy} onClick={() => isBusy || carryOn()}>
      {say('Continue', '继续')}
    </button>
  )
}
