/** The spans of the time chart, in the user's own hours and days. */
import { say } from '../host.ts'

interface Span {
  name(): string
  bars: number
  /** The start of the bar that is `ahead` of the present one. */
  start(now: Date, ahead: number): Date
  format: Intl.DateTimeFormatOptions
}

const DAYS = {
  start: (now: Date, ahead: number) => new Date(now.getFullYear(), now.getMonth(), now.getDate() + ahead),
  format: { month: 'numeric', day: 'numeric' },
} as const

export const PERIODS = {
  day: {
    name: () => say('24 hours', '24 小时'),
    bars: 24,
    start: (now, ahead) => new Date(new Date(now).setMinutes(0, 0, 0) + ahead * 3_600_000),
    format: { hour: '2-digit', minute: '2-digit' },
  },
  week: { name: () => say('7 days', '7 天'), bars: 7, ...DAYS },
  month: { name: () => say('30 days', '30 天'), bars: 30, ...DAYS },
  year: {
    name: () => say('12 months', '12 个月'),
    bars: 12,
    start: (now, ahead) => new Date(now.getFullYear(), now.getMonth() + ahead),
    format: { year: 'numeric', month: 'short' },
  },
  all: {
    name: () => say('All', '全部'),
    bars: 5,
    start: (now, ahead) => new Date(now.getFullYear() + ahead, 0),
    format: { year: 'numeric' },
  },
} satisfies Record<string, Span>

export type Period = keyof typeof PERIODS

/** Where each bar starts, and where the last one ends. */
export function edgesOf(period: Period): number[] {
  const { bars, start } = PERIODS[period]
  const now = new Date()
  const edges = Array.from({ length: bars + 1 }, (_, edge) => start(now, edge - bars + 1).getTime())
  // Its first bar takes all earlier years too.
  return period === 'all' ? edges.with(0, 0) : edges
}
