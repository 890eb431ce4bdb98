import type { Loop, Stuck } from './native/index.cjs'

export type { Loop, Stuck }

/** Finds repetition in one channel of one stream, and reports it once. */
export class LoopDetector {
  constructor(channel: 'reasoning' | 'text')
  /** May hold back up to 64 UTF-16 units before it looks. */
  push(delta: string): Loop | null
}

/** Finds tool calls that do not converge. It starts afresh after each report. */
export class StuckDetector {
  /** Calls with one `step` ran in parallel. */
  record(call: { step: number; tool: string; args: unknown; output: string; isError: boolean; exitCode?: number | null }): Stuck | null
}
