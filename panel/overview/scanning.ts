/** What the `scan` endpoint gives: the report of `src/replay/report.rs`, with its long lists counted. */
import type { Decision } from '../api.ts'

export const ENDINGS = {
  completed: ['completed', '正常完成'],
  'max-tokens': ['at the output cap', '达到输出上限'],
  aborted: ['cancelled', '被取消'],
  error: ['with an error', '出错'],
  halted: ['ended by Backstop', '被 Backstop 结束'],
  blocked: ['blocked by a hook', '被钩子阻止'],
  interrupted: ['dsh stopped midway', 'dsh 中途退出'],
  open: ['not ended yet', '尚未结束'],
  other: ['otherwise', '其他'],
} satisfies Record<string, [en: string, zh: string]>

export interface Finding extends Omit<Decision, 'dryRun'> {
  session: string
  time: string | null
  charsAfter?: number
  callsAfter?: number
}

export interface Remark { file: string; message: string }

export interface Report {
  logs: number
  sessions: number
  guardedSessions: number
  turns: number
  endings: Partial<Record<keyof typeof ENDINGS, number>>
  models: Record<string, { turns: number; trips: number; loops: number; emptyEndings: number }>
  outputChars: number
  charsAfterCuts: number
  worst: Finding[]
  skipped: Remark[]
  damaged: Remark[]
}

export interface Scanned {
  folder: string
  report: Report
  counts: Record<'findings' | 'candidates' | 'skipped' | 'damaged', number>
}

export type ScanStatus = { state: 'idle' } | { state: 'running'; bytes: number; totalBytes: number } | ({ state: 'done' } & Scanned)
