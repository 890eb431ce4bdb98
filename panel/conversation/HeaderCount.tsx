/** How often Backstop stepped in here, and how much of the limits is used. */
import { Rows } from '../decisions/Rows.tsx'
import { intervenes } from '../decisions/words.ts'
import { say } from '../host.ts'
import { Popover } from '../ui/Dialog.tsx'
import { Icon } from '../ui/Icon.tsx'
import { Limits, NearestLimit } from './Limits.tsx'
import { tallied, useRecord } from './record.ts'

/** The tab has the rest. */
const SHOWN_ROWS = 8

export function HeaderCount({ sessionId, isShort }: { sessionId: string; isShort?: boolean }) {
  const { data, partial } = useRecord(sessionId)
  if (!data || (partial && data.matched === 0)) return null
  const { tally } = data
  const latest = data.rows.filter(intervenes).slice(0, SHOWN_ROWS)
  return (
    <Popover
      label={say(`Backstop: ${tallied(tally)}`, `Backstop：${tallied(tally)}`)}
      tone={tally.enforced > 0 ? 'info' : undefined}
      summary={
        <>
          <Icon name="backstop" size={14} />
          {isShort ? [tally.enforced, ...(tally.dryRun > 0 ? [tally.dryRun] : [])].join(' + ') : tallied(tally)}
          {!isShort && <NearestLimit session={sessionId} />}
        </>
      }
    >
      <Limits session={sessionId} />
      <h3>{tallied(tally)}</h3>
      {latest.length > 0 ? <Rows rows={latest} within={sessionId} /> : <p className="bs-note">{say('Backstop has not had to step in here.', 'Backstop 尚未在本对话中干预。')}</p>}
    </Popover>
  )
}
