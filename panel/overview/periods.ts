/** The spans of the time chart, in the user's own hours and days. */
import { useEffect, useState } from 'react'
import { say } from '../host.ts'

interface Span {
  name(): string
  /** Where the period begins, as with `--since` in `dsh-backstop stats`. */
  since(now: Date): number
  /** Whole ones. A part of one more leads them. */
  bars: number
  /** The start of the bar that is `ahead` of the present one. */
  start(now: Date, ahead: number): Date
  format: Intl.DateTimeFormatOptions
}

const days = (count: number) => ({
  since: (now: Date) => new Date(now).setDate(now.getDate() - count),
  bars: count,
  start: (now: Date, ahead: number) => new Date(now.getFullYear(), now.getMonth(), now.getDate() + ahead),
  format: { month: 'numeric', day: 'numeric' } as const,
})

export const PERIODS = {
  day: {
    name: () => say('24 hours', '24 小时'),
    since: now => now.getTime() - 24 * 3_600_000,
    bars: 24,
    start: (now, ahead) => new Date(new Date(now).setMinutes(0, 0, 0) + ahead * 3_600_000),
    format: { hour: '2-digit', minute: '2-digit' },
  },
  week: { name: () => say('7 days', '7 天'), ...days(7) },
  month: { name: () => say('30 days', '30 天'), ...days(30) },
  year: {
    name: () => say('12 months', '12 个月'),
    since: now => new Date(now).setFullYear(now.getFullYear() - 1),
    bars: 12,
    start: (now, ahead) => new Date(now.getFullYear(), now.getMonth() + ahead),
    format: { year: 'numeric', month: 'short' },
  },
  all: {
    name: () => say('All', '全部'),
    since: () => 0,
    bars: 4,
    start: (now, ahead) => new Date(now.getFullYear() + ahead, 0),
    format: { year: 'numeric' },
  },
} satisfies Record<string, Span>

export type Period = keyof typeof PERIODS

const MINUTE_MS = 60_000

/** Where each bar starts, and where the last one ends. The first edge moves on once a minute, since each move is a new request. */
export function useEdges(period: Period): number[] {
  const minute = () => Math.floor(Date.now() / MINUTE_MS) * MINUTE_MS
  const [time, setTime] = useState(minute)
  useEffect(() => {
    const timer = setInterval(() => setTime(minute), MINUTE_MS / 10)
    return () => clearInterval(timer)
  }, [])
  const { since, bars, start } = PERIODS[period]
  const now = new Date(time)
  return [since(now), ...Array.from({ length: bars + 1 }, (_, edge) => start(now, edge - bars + 1).getTime())]
}
