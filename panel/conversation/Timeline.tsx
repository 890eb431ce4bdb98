/** A conversation's tab: what Backstop did in each turn. */
import { Empty } from '../decisions/Empty.tsx'
import { Rows } from '../decisions/Rows.tsx'
import { subagentName, turnName } from '../decisions/words.ts'
import { counted } from '../format.ts'
import type { Row, Worded } from '../generated.ts'
import { say } from '../host.ts'
import { openConversation } from '../navigation.ts'
import { Unavailable } from '../page/Banners.tsx'
import { useAnswer } from '../poll.ts'
import { tallied, useRecord } from './record.ts'

export function Timeline({ sessionId }: { sessionId: string }) {
  const { data, partial, error } = useRecord(sessionId)
  const rows = data?.rows.toReversed() ?? []
  const older = (data?.matched ?? 0) - rows.length
  const requests = useAnswer('requests', { session: sessionId }, data?.matched)?.value?.found
  return (
    <div className="bs bs-timeline">
      {error && <Unavailable error={error} />}
      {data && rows.length === 0 && !partial && <Empty />}
      {data && rows.length > 0 && <h2>{tallied(data.tally)}</h2>}
      {older > 0 && <p className="bs-hint">{counted(older, 'older record is not shown.', 'older records are not shown.', '条更早的记录未显示。')}</p>}
      {sections(rows, sessionId).map(({ key, turn, subagent, rows }) => (
        <section key={key}>
          <header>
            <h3>{subagent ? subagentName(subagent) : turnName(turn)}</h3>
            {!subagent && (
              <>
                <span className="bs-request">{requests?.[turn]}</span>
                <button type="button" className="bs-link" onClick={() => openConversation(sessionId, turn)}>{say('Show in the chat', '在对话中查看')}</button>
              </>
            )}
          </header>
          <Rows rows={rows} within={subagent ?? sessionId} />
        </section>
      ))}
    </div>
  )
}

/** One for each turn, and one for each subagent, whose turns are its own. */
function sections(rows: Worded<Row>[], session: string) {
  const byKey = new Map<string, { key: string; turn: number; subagent?: string; rows: Worded<Row>[] }>()
  for (const row of rows) {
    const subagent = row.ancestors?.includes(session) ? row.session : undefined
    const key = subagent ?? `turn ${row.turn}`
    const section = byKey.get(key) ?? { key, turn: row.turn, subagent, rows: [] }
    section.rows.push(row)
    byKey.set(key, section)
  }
  return [...byKey.values()]
}
