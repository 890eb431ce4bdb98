/** The endpoints of `src/panel/`, and how to reach them. */
import { host, language, NAME } from './host.ts'
import type { ScanStatus } from './overview/scanning.ts'

export const GUARDS = ['gate', 'breaker', 'rescue', 'judge'] as const
export type Guard = (typeof GUARDS)[number]
export type Action = 'trip' | 'deny' | 'unlock' | 'cut' | 'steer' | 'rework' | 'halt' | 'give-up' | 'pass'
export type Outcome = Action | 'intervened' | 'dry-run'

export interface Route { provider: string; model: string }
export interface Criterion { id: string; label: string; enabled: boolean; text: string }
export interface Tally { enforced: number; dryRun: number }

export interface Decision {
  turn: number
  step: number
  guard: Guard
  action: Action
  reason: string
  dryRun: boolean
  model?: string
  tool?: string
  count?: number
  channel?: 'reasoning' | 'text'
  at?: number
  length?: number
  messageId?: string
  total?: number
  scores?: { id: string; label: string; score: number | null }[]
  route?: Route | null
  error?: string
  tokens?: { input: number; output: number }
  durationMs?: number
  text?: { tried?: string[]; failure?: string; fix?: string }
}

/** The most that the host sends of a feed. */
export const MAX_ROWS = 1000

export interface Row extends Decision { id: string; time: string; session: string }
export interface Filter { guard?: Guard; outcome?: Outcome; session?: string }
export interface Feed { rows: Row[]; matched: number; tally: Tally; skipped: number }

export interface Summary {
  buckets: Partial<Record<Guard, Tally>>[]
  scores: { passed: number; failed: number }[]
  cost: { replies: number; calls: number; inputTokens: number; outputTokens: number; durationMs: number }
  sessions: string[]
}

export type Field = { key: string; meaning: { en: string; zh: string } } & (
  | { type: 'switch' | 'text' | 'texts' | 'path' | 'route' | 'criteria' }
  | { type: 'whole'; min: number; max: number | null }
  | { type: 'choice'; options: string[] }
  | { type: 'section'; fields: Field[] }
)

/** Settings by dotted key, such as `judge.maxReworks`. */
export type Values = Record<string, unknown>

export interface Settings {
  fields: Field[]
  defaults: Values
  values: Values
  revision: string
  file: string | null
  fileIssues: string[]
  faults: string[]
  builtInCriteria: Criterion[]
  builtInExceptions: string[]
  hasCriteriaFile: boolean
  fileCriteria: Criterion[] | null
}

export interface Provider { id: string; name: string; models: { id: string; name: string }[] }

/** Endpoints that take a cursor, and give their data only when it has changed. */
export interface Polled {
  settings: [input: object, data: Settings]
  summary: [input: { edges: number[] }, data: Summary]
  feed: [input: { filter: Filter; limit: number }, data: Feed]
}

type Endpoints = {
  [Name in keyof Polled]: [
    input: Polled[Name][0] & { cursor?: string },
    output: { cursor: string; partial: boolean; data: Polled[Name][1] | null },
  ]
} & {
  check: [input: { changes: Values }, output: null]
  save: [input: { revision: string; changes: Values; replaceBroken?: boolean }, output: { revision: string; backup: string | null }]
  exportSettings: [input: { changes: Values }, output: string]
  importSettings: [input: { bytes: number[] }, output: { values: Values; skipped: string[]; fromQualityGuard: boolean }]
  exportFeed: [input: { filter: Filter; format: 'csv' | 'json'; before?: unknown }, output: { text: string; next: unknown; done: boolean }]
  scan: [input: { start: boolean }, output: ScanStatus]
  models: [input: object, output: Provider[]]
  trial: [input: { changes: Values; question: string; reply: string }, output: Decision]
}

export interface Refusal {
  kind: 'addon' | 'unreachable' | 'request' | 'invalid' | 'conflict' | 'broken' | 'failed'
  message: string
  issues?: { key: string; message: string }[]
}

export type Result<Value> = { value: Value; error?: undefined } | { value?: undefined; error: Refusal }

/** That of dsh 0.1.5 and later, then that of earlier ones. The first to answer is kept. */
let routes: [channel: string, endpoint: string][] = [['/api', `${NAME}/call`], [`/${NAME}`, 'call']]

/** Never rejects. */
export async function call<Name extends keyof Endpoints>(
  endpoint: Name,
  input: Endpoints[Name][0],
  signal?: AbortSignal,
): Promise<Result<Endpoints[Name][1]>> {
  let message = ''
  for (const route of routes) {
    try {
      const { value } = await host.connection.rpc.call(...route, { endpoint, language: language(), input }, signal)
      if (!value) continue
      routes = [route]
      return value as Result<Endpoints[Name][1]>
    } catch (error) {
      message = error instanceof Error ? error.message : String(error)
    }
  }
  return { error: { kind: 'unreachable', message } }
}
