/** Interventions over time, and the spread of the judge's scores. */
import { GuardLabel } from '../decisions/Rows.tsx'
import { guardName, modeName } from '../decisions/words.ts'
import { compact, date, number } from '../format.ts'
import { GUARDS, type Guard, type Summary } from '../generated.ts'
import { say } from '../host.ts'
import { Card } from '../ui/controls.tsx'
import { PERIODS, type Period } from './periods.ts'

/** More labels than this overlap in a narrow window. */
const MAX_TICKS = 7

interface Bar {
  name: string
  tick: string
  parts: { name: string; count: number; guard?: Guard; tone?: string; dryRun?: boolean }[]
}

export function InterventionsChart({ summary, period, edges }: { summary: Summary; period: Period; edges: number[] }) {
  const dryRun = modeName('dry-run')
  const bars = edges.slice(0, -1).map((edge, index): Bar => {
    const name = edge === 0 ? say('Earlier', '更早') : date(edge, PERIODS[period].format)
    const parts = GUARDS.flatMap(guard => {
      const tally = summary.buckets[index]?.[guard]
      return [
        { guard, name: guardName(guard), count: tally?.enforced ?? 0 },
        { guard, name: `${guardName(guard)} (${dryRun})`, count: tally?.dryRun ?? 0, dryRun: true },
      ]
    })
    return { name, tick: period === 'year' ? date(edge, { month: 'short' }) : name, parts }
  })
  return (
    <Card title={say('Interventions', '干预次数')}>
      <Bars bars={bars} empty={say('None in this period', '这段时间没有干预')} />
      <p className="bs-legend">
        {GUARDS.map(guard => <GuardLabel key={guard} guard={guard} />)}
        <span className="bs-guard" data-dry-run="true">{dryRun}</span>
      </p>
    </Card>
  )
}

export function ScoresChart({ summary }: { summary: Summary }) {
  const [passed, failed] = [say('Passed', '通过'), say('Failed', '未通过')]
  const bars = summary.scores.map((bin, index): Bar => ({
    name: `${index * 10}–${index === summary.scores.length - 1 ? 100 : index * 10 + 9}`,
    tick: `${index * 10}${index === summary.scores.length - 1 ? '+' : ''}`,
    parts: [{ name: failed, count: bin.failed, tone: 'error' }, { name: passed, count: bin.passed, tone: 'success' }],
  }))
  return (
    <Card title={say('Judge scores', '评审分数')}>
      <Bars bars={bars} empty={say('None in this period', '这段时间没有评分')} />
      <p className="bs-legend">
        <span className="bs-guard" data-tone="success">{passed}</span>
        <span className="bs-guard" data-tone="error">{failed}</span>
      </p>
    </Card>
  )
}

function Bars({ bars, empty }: { bars: Bar[]; empty: string }) {
  const most = Math.max(...bars.map(({ parts }) => parts.reduce((sum, { count }) => sum + count, 0)))
  // The middle line falls on a round number.
  const step = Math.ceil(10 ** Math.floor(Math.log10(Math.max(most / 2, 1))) / 2)
  const half = Math.max(Math.ceil(most / 2 / step), 1) * step
  const tickEvery = Math.ceil(bars.length / MAX_TICKS)
  return (
    <div className="bs-bars">
      <div className="bs-axis" aria-hidden="true">{[2, 1, 0].map(line => <span key={line}>{compact(line * half)}</span>)}</div>
      <div className="bs-plot">
        {most === 0 && <p className="bs-hint">{empty}</p>}
        {bars.map(({ name, tick, parts }, index) => {
          const shown = parts.filter(({ count }) => count > 0)
          const spoken = `${name}: ${shown.map(part => `${part.name} ${number(part.count)}`).join(', ') || 0}`
          return (
            <div key={index} role="img" aria-label={spoken} title={spoken}>
              {shown.map(({ name, count, guard, tone, dryRun }) => (
                <i key={name} data-guard={guard} data-tone={tone} data-dry-run={dryRun} style={{ height: `${(50 * count) / half}%` }} />
              ))}
              {(bars.length - 1 - index) % tickEvery === 0 && <span>{tick}</span>}
            </div>
          )
        })}
      </div>
    </div>
  )
}
