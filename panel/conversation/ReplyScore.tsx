/** The judge's score, under the reply that earned it. */
import { toneOf, Verdict } from '../decisions/Evidence.tsx'
import { DryRunTag, Rows } from '../decisions/Rows.tsx'
import { capitalised } from '../format.ts'
import { say } from '../host.ts'
import { Popover } from '../ui/Dialog.tsx'
import { Icon } from '../ui/Icon.tsx'
import { useRecord } from './record.ts'

export function ReplyScore({ sessionId, messageId }: { sessionId: string; messageId: string }) {
  const verdicts = useRecord(sessionId).data?.rows.filter(({ guard }) => guard === 'judge') ?? []
  const verdict = verdicts.find(row => row.messageId === messageId)
  if (!verdict) return null
  // dsh gives only a turn's last reply a place for this, so the drafts before it are listed here.
  const drafts = verdicts.filter(({ turn, step }) => turn === verdict.turn && step < verdict.step)
  const total = verdict.total ?? '—'
  return (
    <Popover label={say(`Backstop score: ${total}`, `Backstop 评分：${total}`)} tone={toneOf(verdict)} summary={<><Icon name="backstop" size={14} />{say(`Score ${total}`, `评分 ${total}`)}</>}>
      <Verdict decision={verdict} />
      {verdict.action !== 'pass' && (
        <p className="bs-note">
          {verdict.dryRun && <DryRunTag />} {capitalised(verdict.what)}
        </p>
      )}
      {drafts.length > 0 && <h3>{say('Earlier drafts', '之前的草稿')}</h3>}
      <Rows rows={drafts} within={sessionId} />
    </Popover>
  )
}
