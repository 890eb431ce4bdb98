/** What Backstop did. */
import { Empty } from '../decisions/Empty.tsx'
import { say } from '../host.ts'
import { usePoll } from '../poll.ts'
import { Store, useStore } from '../store.ts'
import { Banner, Segments } from '../ui/controls.tsx'
import { InterventionsChart, ScoresChart } from './Charts.tsx'
import { Feed } from './Feed.tsx'
import { Followed } from './Followed.tsx'
import { GuardTiles } from './GuardTiles.tsx'
import { PERIODS, useEdges, type Period } from './periods.ts'
import { Scan } from './Scan.tsx'
import { SideCalls } from './SideCalls.tsx'

/** Outlives a visit to another part of the page, or to a conversation. */
const chosenPeriod = new Store<Period>('week')

export function Overview() {
  const period = useStore(chosenPeriod)
  const edges = useEdges(period)
  const { data: summary, partial } = usePoll('summary', { edges })
  if (!summary) return null
  const unreadable = summary.unreadable.length > 0 && (
    <Banner tone="warn" title={say('Some records cannot be read, so the figures leave them out', '部分记录无法读取，未计入统计')}>
      {summary.unreadable.map(file => <p key={file}>{file}</p>)}
    </Banner>
  )
  if (summary.sessions.length === 0) {
    return (
      <>
        {unreadable || (!partial && <Empty />)}
        <GuardTiles />
        <Scan />
      </>
    )
  }
  return (
    <>
      {unreadable}
      <div className="bs-toolbar">
        <Segments<Period>
          label={say('Period', '时间范围')}
          value={period}
          options={Object.entries(PERIODS).map(([key, { name }]) => [key as Period, name()])}
          onChange={period => chosenPeriod.set(period)}
        />
        <span className="bs-hint" role="status">{partial && say('Reading older records…', '正在读取更早的记录…')}</span>
      </div>
      <div className="bs-headline">
        <Followed summary={summary} />
        <SideCalls summary={summary} />
      </div>
      <GuardTiles summary={summary} />
      <div className="bs-charts">
        <InterventionsChart summary={summary} period={period} edges={edges} />
        <ScoresChart summary={summary} />
      </div>
      <Scan />
      <Feed sessions={summary.sessions} since={edges[0]} />
    </>
  )
}
