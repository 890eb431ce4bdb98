/** A conversation's tab: what Backstop did in each turn. */
import { Empty } from '../decisions/Empty.tsx'
import { Rows } from '../decisions/Rows.tsx'
import { counted } from '../format.ts'
import { say } from '../host.ts'
import { Unavailable } from '../page/Banners.tsx'
import { tallied, useRecord } from './record.ts'

export function Timeline({ sessionId }: { sessionId: string }) {
  const { data, partial, error } = useRecord(sessionId)
  const rows = data?.rows.toReversed() ?? []
  const older = (data?.matched ?? 0) - rows.length
  return (
    <div className="bs bs-timeline">
      {error && <Unavailable error={error} />}
      {data && rows.length === 0 && !partial && <Empty />}
      {data && rows.length > 0 && <h2>{tallied(data.tally)}</h2>}
      {older > 0 && <p className="bs-hint">{counted(older, 'older record is not shown.', 'older records are not shown.', '条更早的记录未显示。')}</p>}
      {[...new Set(rows.map(({ turn }) => turn))].map(turn => (
        <section key={turn}>
          <h3>{say(`Turn ${turn}`, `第 ${turn} 回合`)}</h3>
          <Rows rows={rows.filter(row => row.turn === turn)} />
        </section>
      ))}
    </div>
  )
}
