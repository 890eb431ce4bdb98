// @ts-ignore cordis comes with dsh and is no dependency of this package. Without it, `Context` is `any`.
import type { Context } from '@deepseek-ai/cordis'

export const name: 'dsh-backstop'

export function apply(ctx: Context, config?: Config): void

/** A line of the audit file, without conversation text. `docs/audit.md` lists each guard's reasons and other fields. */
export interface Decision {
  version: 1
  /** UTC, as RFC 3339. */
  time: string
  session: string
  /** For a subagent, the conversations above it, nearest first. */
  ancestors?: string[]
  turn: number
  step: number
  guard: 'gate' | 'breaker' | 'rescue' | 'judge'
  action: 'trip' | 'deny' | 'unlock' | 'cut' | 'steer' | 'rework' | 'halt' | 'give-up' | 'pass'
  reason: string
  /** If true, the action was only recorded. */
  dryRun: boolean
  /** Backstop ended the turn with an error, so the run waits for someone. */
  endsTurn?: true
  /** The agent's model. */
  model?: string
  /** What happened and why, in one line for the user. */
  summary: string
  [field: string]: unknown
}

// @ts-ignore As above.
declare module '@deepseek-ai/cordis' {
  interface Events {
    /** Backstop does not wait for a listener, and one that throws or rejects harms nothing. */
    'backstop/decision'(decision: Decision): unknown
  }
}

/** One of the user's criteria for the judge. */
export interface Criterion {
  id?: string
  /** A short name for it. */
  label?: string
  /** @default true */
  enabled?: boolean
  /** What a good reply does. */
  text: string
}

// The rest of this file is generated from src/settings/mod.rs by `UPDATE_DOCS=1 cargo test`.

/** The plugin's static config. `settings.json` has the same shape. */
export interface Config {
  /**
   * Turns all of Backstop on or off.
   * @default true
   */
  enabled?: boolean
  /**
   * The language of messages to the model; auto follows the conversation.
   * @default "auto"
   */
  language?: 'auto' | 'zh' | 'en'
  /**
   * Ask a model, in one small call, before a step that could harm honest work, and for each review of a long run.
   * @default true
   */
  secondOpinion?: boolean
  /**
   * The provider and model that give second opinions; none means the conversation's own.
   * @default null
   */
  opinionModel?: { provider: string; model: string } | null
  /**
   * The longest wait for a second opinion, in milliseconds, thinking and a retry included.
   * Must be a whole number from 1000 to 600000.
   * @default 60000
   */
  opinionTimeoutMs?: number
  /**
   * Print each decision to stderr.
   * @default false
   */
  debug?: boolean
  /**
   * The file of settings that apply without a restart; '' reads none.
   * @default "$DSH_HOME/backstop/settings.json"
   */
  settingsFile?: string
  /**
   * The file that gets a line for each decision; '' writes none.
   * @default "$DSH_HOME/backstop/audit.jsonl"
   */
  auditFile?: string
  /**
   * Also store conversation text in the audit file: the gate's and the rescue's evidence, and what the judge said.
   * @default false
   */
  auditText?: boolean
  /**
   * Stops an agent that keeps attacking one problem the same way.
   * `false` turns it off.
   */
  gate?: GateConfig | boolean
  /**
   * Cuts output that has fallen into repetition, and retries.
   * `false` turns it off.
   */
  breaker?: BreakerConfig | boolean
  /**
   * Gives one more step to a turn that ends with nothing said or done.
   * `false` turns it off.
   */
  rescue?: RescueConfig | boolean
  /**
   * Has a second model call score each reply, and sends a failing one back.
   * `false` turns it off.
   */
  judge?: JudgeConfig | boolean
  /**
   * Ends any run that has used this much since a person last spoke, its subagents included.
   * `false` turns it off.
   */
  limits?: LimitsConfig | boolean
}

/** Stops an agent that keeps attacking one problem the same way. */
export interface GateConfig {
  /**
   * Whether this guard runs.
   * @default true
   */
  enabled?: boolean
  /**
   * Decide and record, but change nothing.
   * @default false
   */
  dryRun?: boolean
  /**
   * Failed attempts on one problem, with no progress between, that trip the gate.
   * Must be a whole number, 1 or more.
   * @default 2
   */
  failureThreshold?: number
  /**
   * Identical failing calls in a row that trip the gate. A call that succeeds gets two more.
   * Must be a whole number, 1 or more.
   * @default 2
   */
  repeatThreshold?: number
  /**
   * Steps between reviews, in which a second opinion says whether the run is getting anywhere.
   * Must be a whole number, 2 or more.
   * @default 40
   */
  reviewSteps?: number
  /**
   * Count every tool error and every identical consecutive call, progress or not.
   * @default false
   */
  strict?: boolean
  /**
   * Tools that are never denied; * is a wildcard.
   * @default ["read","read_image","ls","glob","grep","web_search","ask_user_question","skill","todo_write","web_fetch","lsp","job_list","job_output","get_goal","list_agents","wait_agent","schedule_list","schedule_view","terminal_list","terminal_read","user_terminal_list","user_terminal_read","list_session","list_workspace","session_search","session_trace","session_event_*","cordis_inspect*","team_task_get","team_task_list","list_mcp_*","read_mcp_resource","list_subagent_models","plugin_market","load_workspace_dependencies","document_render","office_render","stagehand_extract","stagehand_observe","stagehand_screenshot","im_history","im_members","im_read","im_read_image","im_reply","im_send","present","propose_action","exit_plan_mode","report","structured_output"]
   */
  allowlist?: readonly string[]
}

/** Cuts output that has fallen into repetition, and retries. */
export interface BreakerConfig {
  /**
   * Whether this guard runs.
   * @default true
   */
  enabled?: boolean
  /**
   * Decide and record, but change nothing.
   * @default false
   */
  dryRun?: boolean
  /**
   * A short phrase is never a loop with fewer copies than this.
   * Must be a whole number from 2 to 1000.
   * @default 6
   */
  repetitionMinRepeats?: number
  /**
   * Cuts in a row that are retried; the next one ends the turn. A step that runs a tool renews it.
   * Must be a whole number from 0 to 10.
   * @default 3
   */
  maxCuts?: number
}

/** Gives one more step to a turn that ends with nothing said or done. */
export interface RescueConfig {
  /**
   * Whether this guard runs.
   * @default true
   */
  enabled?: boolean
  /**
   * Decide and record, but change nothing.
   * @default false
   */
  dryRun?: boolean
  /**
   * Rescues for one request, renewed by five steps that run a tool. A turn that stays empty then fails.
   * Must be a whole number from 0 to 10.
   * @default 2
   */
  maxContinuations?: number
  /**
   * Silence after less reasoning than this is taken as the model's choice. A Chinese character counts as about three.
   * Must be a whole number, 0 or more.
   * @default 40
   */
  minReasoningChars?: number
  /**
   * Your own message for an empty ending.
   * @default null
   */
  steerText?: string | null
  /**
   * Your own message for an empty ending at the output cap.
   * @default null
   */
  steerTextCapped?: string | null
  /**
   * Also rescue a turn that announces an action and stops; one tiny model call confirms it.
   * @default true
   */
  unfinished?: boolean
  /**
   * Also rescue a reply that says tests, the build or lint pass when its own results deny it, or that reports work with no tool call.
   * @default true
   */
  claims?: boolean
  /**
   * Also rescue a reply that reads as finished while the agent's todo list is not.
   * @default true
   */
  todos?: boolean
}

/** Has a second model call score each reply, and sends a failing one back. */
export interface JudgeConfig {
  /**
   * Whether this guard runs.
   * @default true
   */
  enabled?: boolean
  /**
   * Decide and record, but change nothing.
   * @default true
   */
  dryRun?: boolean
  /**
   * Replies shorter than this are not judged.
   * Must be a whole number from 0 to 20000.
   * @default 0
   */
  minReplyChars?: number
  /**
   * Times that a reply is sent back for one request.
   * Must be a whole number from 0 to 10.
   * @default 3
   */
  maxReworks?: number
  /**
   * The total that passes. Any criterion below 6 fails the reply all the same.
   * Must be a whole number from 0 to 100.
   * @default 80
   */
  scoreThreshold?: number
  /**
   * The longest wait for a verdict, in milliseconds, retries included.
   * Must be a whole number from 1000 to 120000.
   * @default 60000
   */
  timeoutMs?: number
  /**
   * The judge's provider and model; none means the conversation's own.
   * @default null
   */
  model?: { provider: string; model: string } | null
  /**
   * What happens when the judge answers with no score; rework applies once.
   * @default "rework"
   */
  onUnknown?: 'pass' | 'rework'
  /**
   * Your own criteria. With none enabled, criteriaFile applies, else the built-in ones.
   * @default []
   */
  criteria?: readonly Criterion[]
  /**
   * Cases in which the judge deducts nothing, one string each.
   * @default []
   */
  exceptions?: readonly string[]
  /**
   * Whether the two built-in exceptions apply. They never apply to criteria of your own.
   * @default true
   */
  builtInExceptions?: boolean
  /**
   * A text file whose numbered items are the criteria.
   * @default null
   */
  criteriaFile?: string | null
}

/** Ends any run that has used this much since a person last spoke, its subagents included. */
export interface LimitsConfig {
  /**
   * Steps of the conversation and its subagents since a person last spoke; 0 is off.
   * Must be a whole number, 0 or more.
   * @default 2000
   */
  steps?: number
  /**
   * Tokens in the same span: output, and input that was not cached, side calls included; 0 is off.
   * Must be a whole number, 0 or more.
   * @default 0
   */
  tokens?: number
  /**
   * Minutes in the same span, without the time spent waiting for a person; 0 is off.
   * Must be a number, 0 or more.
   * @default 0.0
   */
  minutes?: number
}
