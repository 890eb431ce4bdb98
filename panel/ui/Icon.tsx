/** Drawn here, since dsh's icons are not the same in every version. */
const PATHS = {
  backstop: 'M14 2v12M2.5 4h5a3.25 3.25 0 0 1 0 6.5H2.5m2.75-2.75L2.5 10.5l2.75 2.75',
  close: 'm3.5 3.5 9 9m0-9-9 9',
  chevron: 'm4.5 6.25 3.5 3.5 3.5-3.5',
  up: 'M8 13V3M4 7l4-4 4 4',
  down: 'M8 3v10M4 9l4 4 4-4',
  plus: 'M8 3v10M3 8h10',
  trash: 'M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9M6.75 7v4m2.5-4v4',
  download: 'M8 2.5v8M4.75 7.25 8 10.5l3.25-3.25M2.5 11v2.5h11V11',
  upload: 'M8 10.5v-8M4.75 5.75 8 2.5l3.25 3.25M2.5 11v2.5h11V11',
  alert: 'M8 14.25a6.25 6.25 0 1 0 0-12.5 6.25 6.25 0 0 0 0 12.5M8 4.75V8.5m0 2.4v.2',
  pause: 'M5.5 3.5v9m5-9v9',
  check: 'm3 8.5 3.25 3.25L13 4.75',
}

export type IconName = keyof typeof PATHS

export function Icon({ name, size = 16 }: { name: IconName; size?: number }) {
  return (
    <svg className="bs-icon" data-icon={name} width={size} height={size} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} fill="none" stroke="currentColor" strokeWidth="1.35" strokeLinecap="round" strokeLinejoin="round" />
    </svg>
  )
}
