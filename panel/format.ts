import { language, say } from './host.ts'

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1)

export const number = (value: number): string => value.toLocaleString(language())

export const compact = (value: number): string =>
  value.toLocaleString(language(), { notation: value < 10_000 ? 'standard' : 'compact', maximumFractionDigits: 1 })

/** `counted(2, 'reply', 'replies', '条回复')` */
export const counted = (count: number, one: string, many: string, zh: string): string =>
  `${number(count)} ${say(count === 1 ? one : many, zh)}`

export function duration(ms: number): string {
  const units: [ms: number, name: string][] = [[3_600_000, say('h', '小时')], [60_000, say('min', '分钟')], [1000, say('s', '秒')]]
  const [size, unit] = units.find(([size]) => ms >= size) ?? [1, say('ms', '毫秒')]
  return `${number(Number((ms / size).toFixed(size > 1 ? 1 : 0)))} ${unit}`
}

const dateFormats = new Map<string, Intl.DateTimeFormat>()

/** Making a format is slow, and a feed has a thousand dates. */
export function date(time: number | string, options: Intl.DateTimeFormatOptions): string {
  const key = JSON.stringify([language(), options])
  const format = dateFormats.get(key) ?? new Intl.DateTimeFormat(language(), { hourCycle: 'h23', ...options })
  dateFormats.set(key, format)
  return format.format(new Date(time))
}

/** The time of day, led by the date unless that is today, and by the year unless it is this one. */
export function moment(time: string): string {
  const [then, now] = [new Date(time), new Date()]
  const day = { month: 'short', day: 'numeric', year: then.getFullYear() === now.getFullYear() ? undefined : 'numeric' } as const
  return date(time, { hour: '2-digit', minute: '2-digit', ...(then.toDateString() === now.toDateString() ? { second: '2-digit' } : day) })
}
