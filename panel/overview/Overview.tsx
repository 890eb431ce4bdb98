/** What Backstop did. */
import { useState } from 'react'
import { Empty } from '../decisions/Empty.tsx'
import { say } from '../host.ts'
import { usePoll } from '../poll.ts'
import { Segments } from '../ui/controls.tsx'
import { InterventionsChart, JudgeCost, ScoresChart } from './Charts.tsx'
import { Feed } from './Feed.tsx'
import { GuardTiles } from './GuardTiles.tsx'
import { edgesOf, PERIODS, type Period } from './periods.ts'
import { Scan } from './Scan.tsx'

export function Overview() {
  const [period, setPeriod] = useState<Period>('week')
  const edges = edgesOf(period)
  const { data: summary, partial } = usePoll('summary', { edges })
  if (!summary) return null
  if (summary.sessions.length === 0) {
    return (
      <>
        {!partial && <Empty />}
        <GuardTiles />
        <Scan />
      </>
    )
  }
  return (
    <>
      <div className="bs-toolbar">
        <Segments<Period>
          label={say('Period', '时间范围')}
          value={period}
          options={Object.entries(PERIODS).map(([key, { name }]) => [key as Period, name()])}
          onChange={setPeriod}
        />
        <span className="bs-hint" role="status">{partial && say('Reading older records…', '正在读取更早的记录…')}</span>
      </div>
      <GuardTiles summary={summary} />
      <div className="bs-charts">
        <InterventionsChart summary={summary} period={period} edges={edges} />
        <ScoresChart summary={summary} />
        <JudgeCost summary={summary} />
      </div>
      <Scan />
      <Feed sessions={summary.sessions} />
    </>
  )
}
