/** Settings by dotted key, such as `judge.maxReworks`. */
export type Values = Record<string, unknown>

// The rest is generated from src/panel/ by `UPDATE_DOCS=1 cargo test`.

export const GUARDS = ["gate","breaker","rescue","judge"] as const

export const GUARD_WORDS = {"gate":["gate","闸门"],"breaker":["breaker","熔断"],"rescue":["rescue","补救"],"judge":["judge","评审"]} as const

export const MODES = ["off","dry-run","on"] as const

export const MODE_WORDS = {"off":["off","关闭"],"dry-run":["dry run","试运行"],"on":["on","开启"]} as const

export const ACTIONS = ["trip","deny","unlock","cut","steer","rework","halt","give-up","pass","review"] as const

export const ACTION_WORDS = {"trip":["asked the three questions","要求回答三问"],"deny":["denied a call","拦截调用"],"unlock":["lifted the gate","解除闸门"],"cut":["cut the output and retried","切断输出并重试"],"steer":["sent one more step","让模型再走一步"],"rework":["sent the reply back","退回重写"],"halt":["ended the turn","结束回合"],"give-up":["stood down","不再干预"],"pass":["let it pass","放行"],"review":["reviewed the work","复查进展"]} as const

export const ACTIONS_THAT_STEP_IN = ["trip","cut","steer","rework","halt"] as const

export const TURN_RESULT_WORDS = {"completed":["completed","正常完成"],"max-tokens":["at the output cap","达到输出上限"],"aborted":["cancelled","被取消"],"error":["with an error","出错"],"halted":["ended by Backstop","被 Backstop 结束"],"blocked":["blocked by a hook","被钩子阻止"],"interrupted":["dsh stopped midway","dsh 中途退出"],"open":["not ended yet","尚未结束"],"other":["otherwise","其他"]} as const

export const TROUBLE_WORDS = {"trips":["gate trips","闸门触发"],"limits":["limits reached","达到上限"],"loops":["loops","输出循环"],"emptyEndings":["empty endings","空结尾"],"falseClaims":["false claims","不实声称"],"unfinished":["stopped early","中途停下"],"openTodos":["open todos","待办未完"],"reworks":["reworks","退回重写"]} as const

export const NO_ANSWER_WORDS = {"off":["secondOpinion is off","secondOpinion 已关闭"],"unknown-model":["this provider or model is unknown","找不到该提供方或模型"],"key":["the API key is missing or was refused","API 密钥缺失或被拒绝"],"balance":["the account has no balance or quota left","账户余额或额度不足"],"rate-limit":["the provider is limiting requests","提供方正在限流"],"timeout":["it did not answer in time","未能按时回答"],"cap":["it reached the output cap before it answered","尚未回答就达到了输出上限"],"unreadable":["its reply held no verdict","其回复中没有结论"],"failed":["the call failed","调用失败"]} as const

export const LIMIT_WORDS = {"steps":["steps","步"],"tokens":["tokens","词元"],"minutes":["minutes","分钟"]} as const

export const FOLLOWED = ["went-on","came-back","ended","overruled","not-known"] as const

export const FOLLOWED_WORDS = {"went-on":["the work went on","工作继续"],"came-back":["it came back","问题再现"],"ended":["Backstop ended the turn","Backstop 结束回合"],"overruled":["overruled","被否决"],"not-known":["not known","未知"]} as const

export const PASS_MARK = 6 as const

export const MAX_ROWS = 1000 as const

export const MAX_TEXT_BYTES = 1048576 as const

export const HEADLESS_OPT_IN = "judge.headless" as const

export interface Endpoints {
  settings: [input: ViewRequest, output: Polled<SettingsView>]
  check: [input: Draft, output: null]
  save: [input: SaveRequest, output: Saved]
  exportSettings: [input: Draft, output: string]
  importSettings: [input: ImportRequest, output: Imported]
  summary: [input: SummaryRequest, output: Polled<Summary>]
  feed: [input: FeedRequest, output: Polled<Feed>]
  exportFeed: [input: ExportRequest, output: ExportPiece]
  evidence: [input: DecisionAddress, output: FromLog<Evidence>]
  requests: [input: RequestsRequest, output: FromLog<{ [key in number]: string }>]
  scan: [input: ScanRequest, output: ScanStatus]
  trial: [input: TrialRequest, output: Worded<Decision> | null]
  control: [input: ControlRequest, output: Polled<Control>]
}

/**
 * What a guard did or, in a dry run, would have done.
 */
export type Action = "trip" | "deny" | "unlock" | "cut" | "steer" | "rework" | "halt" | "give-up" | "pass" | "review";

/**
 * One figure in all, and by guard and by the agent's model.
 */
export type Breakdown<T> = { total: T, guards: { [key in Guard]?: T }, models: { [key in string]: T }, };

/**
 * One of the worst findings, with its reason in the page's language.
 */
export type Case = { why: string, session: string, turn: number, step: number,
/**
 * A candidate has none.
 */
action?: Action | null,
/**
 * Backstop was running, and did this.
 */
live: boolean, model: string | null,
/**
 * When the turn began.
 */
time: string | null, file: string,
/**
 * Breaker: the characters that the attempt went on for.
 */
charsAfter?: number | null,
/**
 * Gate: the tool calls that the turn went on for.
 */
callsAfter?: number | null,
/**
 * Conversation text, if that was asked for.
 */
title?: string | null, excerpt?: string | null, guard: Guard, reason: string,
/**
 * Gate: the tool, and how many tries were counted.
 */
tool?: string, count?: number,
/**
 * Gate: how often it has tripped on this problem, from 1.
 */
trips?: number,
/**
 * Rescue: giving up failed the turn.
 */
endsTurn?: boolean,
/**
 * Breaker: the channel, the characters it held at the alarm, and how many of them repeated.
 */
channel?: Channel, at?: number, length?: number,
/**
 * Judge: the reply that was judged, and its scores.
 */
messageId?: string, total?: number, scores?: Array<Score>,
/**
 * What the second opinion said, if it was asked and answered. True means "step in".
 */
opinion?: boolean,
/**
 * Why a side call gave no answer, unless it was cancelled.
 */
noAnswer?: NoAnswer,
/**
 * It overruled a suspicion that an earlier decision already counts as overruled.
 */
sameSuspicion?: boolean,
/**
 * Reaches the audit file only with `auditText`.
 */
text?: Excerpts, };

export type Channel = "reasoning" | "text" | "arguments";

export type Control = {
/**
 * Why the pause, or its end, could not be stored.
 */
fault: string | null,
/**
 * None while no limit applies.
 */
uses: Array<Use>, } & ({ "state": "watching" } | { "state": "gate-shut" } | { "state": "paused", session: string, } | { "state": "off" });

export type ControlRequest = { session: string, cursor?: string,
/**
 * What to do first, as it would follow `/backstop`.
 */
command?: "off" | "on" | "unlock",
/**
 * The user has just opened the conversation in this page, or come back to it.
 */
isInUse?: boolean, };

/**
 * The side calls behind a decision. Effort and finish are those of the last one.
 */
export type Cost = { route: Route | null, effort: string | null, finish: Finish,
/**
 * The host's code for a call that failed.
 */
error?: string | null, calls: number, tokens: Tokens,
/**
 * A call was cut short, or its provider gave no count, so `tokens` is partly an estimate.
 */
estimated?: boolean, durationMs: number, };

/**
 * How often each thing followed.
 */
export type Counts = Record<Followed, number>;

export type Criterion = { id: string, label: string, enabled: boolean, text: string, };

export type Decision = { turn: number, step: number, action: Action, dryRun: boolean,
/**
 * The agent's model.
 */
model?: string, guard: Guard, reason: string,
/**
 * Gate: the tool, and how many tries were counted.
 */
tool?: string, count?: number,
/**
 * Gate: how often it has tripped on this problem, from 1.
 */
trips?: number,
/**
 * Rescue: giving up failed the turn.
 */
endsTurn?: boolean,
/**
 * Breaker: the channel, the characters it held at the alarm, and how many of them repeated.
 */
channel?: Channel, at?: number, length?: number,
/**
 * Judge: the reply that was judged, and its scores.
 */
messageId?: string, total?: number, scores?: Array<Score>,
/**
 * What the second opinion said, if it was asked and answered. True means "step in".
 */
opinion?: boolean,
/**
 * Why a side call gave no answer, unless it was cancelled.
 */
noAnswer?: NoAnswer,
/**
 * It overruled a suspicion that an earlier decision already counts as overruled.
 */
sameSuspicion?: boolean,
/**
 * Reaches the audit file only with `auditText`.
 */
text?: Excerpts, };

/**
 * Where a decision was made.
 */
export type DecisionAddress = { session: string, turn: number, step: number,
/**
 * For the breaker: the channel, and the characters that it held at the alarm.
 */
channel?: Channel, at?: number, };

/**
 * What the user has changed on the page and not yet saved.
 */
export type Draft = { changes: Values, };

export type Evidence = { request: string | null,
/**
 * The turn's last calls up to that step.
 */
calls: Array<ShownCall>,
/**
 * What the model wrote just before the alarm, or else last in that step.
 */
output: string | null,
/**
 * What Backstop told the model as the next step began.
 */
message: string | null, };

/**
 * Everything in a decision that comes from the conversation.
 */
export type Excerpts = {
/**
 * Gate: the calls that were tried, and what kept failing.
 */
tried?: Array<string>, failure?: string,
/**
 * Judge: what it would have changed.
 */
fix?: string,
/**
 * The sentence that the second opinion gave for its verdict.
 */
reason?: string, };

/**
 * The pieces, joined, make the file.
 */
export type ExportPiece = { text: string, next: Position | null, done: boolean, };

export type ExportRequest = { filter: Filter, format: Format, before?: Position, };

export type Feed = { rows: Array<Worded<Row>>, matched: number, tally: Tally,
/**
 * Lines of the audit file that are no records.
 */
skipped: number, };

export type FeedRequest = { cursor?: string, filter: Filter, limit: number, };

export type Field = { key: string, meaning: Meaning, } & ({ "type": "switch" } | { "type": "whole", min: number, max: number | null, } | { "type": "limit", whole: boolean, } | { "type": "choice", options: Array<string>, } | { "type": "text" } | { "type": "texts" } | { "type": "names" } | { "type": "path", nullable: boolean, } | { "type": "route" } | { "type": "criteria" } | { "type": "section", fields: Array<Field>, });

export type FieldIssue = { key: string, message: string, };

export type Filter = { guard?: Guard, kind?: RecordKind,
/**
 * With its subagents.
 */
session?: string,
/**
 * In milliseconds.
 */
since?: number, };

/**
 * One time that a guard stepped in, or would have.
 */
export type Finding = { session: string, turn: number, step: number,
/**
 * A candidate has none.
 */
action?: Action | null,
/**
 * Backstop was running, and did this.
 */
live: boolean, model: string | null,
/**
 * When the turn began.
 */
time: string | null, file: string,
/**
 * Breaker: the characters that the attempt went on for.
 */
charsAfter?: number | null,
/**
 * Gate: the tool calls that the turn went on for.
 */
callsAfter?: number | null,
/**
 * Conversation text, if that was asked for.
 */
title?: string | null, excerpt?: string | null, guard: Guard, reason: string,
/**
 * Gate: the tool, and how many tries were counted.
 */
tool?: string, count?: number,
/**
 * Gate: how often it has tripped on this problem, from 1.
 */
trips?: number,
/**
 * Rescue: giving up failed the turn.
 */
endsTurn?: boolean,
/**
 * Breaker: the channel, the characters it held at the alarm, and how many of them repeated.
 */
channel?: Channel, at?: number, length?: number,
/**
 * Judge: the reply that was judged, and its scores.
 */
messageId?: string, total?: number, scores?: Array<Score>,
/**
 * What the second opinion said, if it was asked and answered. True means "step in".
 */
opinion?: boolean,
/**
 * Why a side call gave no answer, unless it was cancelled.
 */
noAnswer?: NoAnswer,
/**
 * It overruled a suspicion that an earlier decision already counts as overruled.
 */
sameSuspicion?: boolean,
/**
 * Reaches the audit file only with `auditText`.
 */
text?: Excerpts, };

/**
 * Why a stream ended, in dsh's words.
 */
export type Finish = "stop" | "tool-calls" | "max-tokens" | "aborted" | "error";

/**
 * What is wrong in one place.
 */
export type Flaws = { issues: Array<string>,
/**
 * What is in force meanwhile, as a phrase.
 */
consequence: string, };

export type Followed = "went-on" | "came-back" | "ended" | "overruled" | "not-known";

export type Format = "csv" | "json";

/**
 * What a log holds, or why it cannot be read.
 */
export type FromLog<T> = { found: T | null, fault: string | null, };

export type Guard = "gate" | "breaker" | "rescue" | "judge";

export type ImportRequest = {
/**
 * The file's bytes, so that it reads the same here as on disk.
 */
base64: string, };

export type Imported = { values: Values,
/**
 * Each key that is left out, with the reason.
 */
skipped: Array<string>, fromQualityGuard: boolean,
/**
 * The file states a key of the judge, which has it judge headless runs too.
 */
judgesHeadless: boolean, };

export type Limit = "steps" | "tokens" | "minutes";

export type Meaning = { en: string, zh: string, };

/**
 * What is wrong can be removed.
 */
export type MendOffer = {
/**
 * What can be written in its place, such as `gate.strict: true`.
 */
guess: string | null, };

/**
 * To be rid of one issue of the file.
 */
export type MendRequest = {
/**
 * Its index.
 */
issue: number,
/**
 * If not, what is wrong is only removed.
 */
takesGuess: boolean, };

export type Mode = "off" | "dry-run" | "on";

/**
 * The turns of one model, and its findings.
 */
export type ModelTally = { turns: number, } & ({ [key in "trips" | "limits" | "loops" | "emptyEndings" | "falseClaims" | "unfinished" | "openTodos" | "reworks"]?: number });

export type NoAnswer = "off" | "unknown-model" | "key" | "balance" | "rate-limit" | "timeout" | "cap" | "unreadable" | "failed";

export type OverruledRule = { why: string, overruled: number,
/**
 * The times that it is known what followed.
 */
known: number,
/**
 * The key of the setting that tunes it, or else of its guard's section.
 */
setting: string, guard: Guard, reason: string, };

/**
 * The answer to a request that the page repeats.
 */
export type Polled<T> = { cursor: string,
/**
 * Older records are still being read.
 */
partial: boolean,
/**
 * Only if it has changed since the request's cursor.
 */
data: T | null, };

/**
 * A place in the list. The id is text, since a browser's numbers hold only 53 bits.
 */
export type Position = { time: string, id: string, };

/**
 * A kind of record.
 */
export type RecordKind = "intervened" | "dry-run" | Action;

/**
 * Why a request was not carried out, in the page's language.
 */
export type Refusal = { kind: RefusalKind, message: string, issues: Array<FieldIssue>, };

export type RefusalKind = "request" | "invalid" | "conflict" | "broken" | "failed";

export type Remark = { file: string, reason: string, message: string, };

export type ReplayedTurn = { session: string, turn: number, model: string | null, time: string | null, file: string, steps: number, reviews: number, outputChars: number, };

export type Report = {
/**
 * The logs that were read, and how many of them have a turn in the time that was asked for.
 */
logs: number, sessions: number,
/**
 * Sessions in which Backstop itself stepped in, and how many of the findings that was.
 */
guardedSessions: number, liveFindings: number, turns: number, endings: { [key in TurnResult]?: number }, models: { [key in string]: ModelTally },
/**
 * Characters of reasoning, text and tool arguments, and how many of them came after a cut of the breaker.
 */
outputChars: number, charsAfterCuts: number,
/**
 * And how many came after an alarm that needed a second opinion.
 */
charsAfterCandidates: number, worst: Array<Finding>, findings: Array<Finding>,
/**
 * Live, a second opinion would have confirmed or dismissed each.
 */
candidates: Array<Finding>,
/**
 * Where the gate would have made its regular review.
 */
reviews: Array<Finding>,
/**
 * Turns that hit the output cap with no guard stepping in, the longest first.
 */
cappedTurns: Array<ReplayedTurn>,
/**
 * Those with the most steps.
 */
longestTurns: Array<ReplayedTurn>, skipped: Array<Remark>,
/**
 * Logs that count as far as they could be read.
 */
damaged: Array<Remark>, };

export type RequestsRequest = { session: string, };

/**
 * The gate's regular reviews.
 */
export type Reviews = { moving: number, stuck: number, unanswered: number,
/**
 * A part of the gate's side calls.
 */
spent: Spent, };

export type Route = { provider: string, model: string, };

export type Row = { id: string, followed: Followed | null, version: number, time: string, session: string,
/**
 * For a subagent, the conversations above it, nearest first.
 */
ancestors?: Array<string>, turn: number, step: number, action: Action, dryRun: boolean,
/**
 * The agent's model.
 */
model?: string, guard: Guard, reason: string,
/**
 * Gate: the tool, and how many tries were counted.
 */
tool?: string, count?: number,
/**
 * Gate: how often it has tripped on this problem, from 1.
 */
trips?: number,
/**
 * Rescue: giving up failed the turn.
 */
endsTurn?: boolean,
/**
 * Breaker: the channel, the characters it held at the alarm, and how many of them repeated.
 */
channel?: Channel, at?: number, length?: number,
/**
 * Judge: the reply that was judged, and its scores.
 */
messageId?: string, total?: number, scores?: Array<Score>,
/**
 * What the second opinion said, if it was asked and answered. True means "step in".
 */
opinion?: boolean,
/**
 * Why a side call gave no answer, unless it was cancelled.
 */
noAnswer?: NoAnswer,
/**
 * It overruled a suspicion that an earlier decision already counts as overruled.
 */
sameSuspicion?: boolean,
/**
 * Reaches the audit file only with `auditText`.
 */
text?: Excerpts, };

export type SaveRequest = {
/**
 * That of the file to which the changes were made.
 */
revision: string, changes: Values,
/**
 * A file that has issues is written anew.
 */
replaceBroken?: boolean, mend?: MendRequest, };

export type Saved = { revision: string,
/**
 * Where a copy of the old file was kept.
 */
backup: string | null, };

export type ScanCounts = { findings: number, candidates: number, reviews: number, capped: number, skipped: number, damaged: number, };

export type ScanRequest = {
/**
 * Begin anew, unless a scan is under way. Otherwise only say how the last one stands.
 */
start: boolean, };

export type ScanStatus = { "state": "idle" } | { "state": "running", bytes: number, totalBytes: number, } | { "state": "done", worst: Array<Case>, folder: string, started: string, report: Report, counts: ScanCounts, };

/**
 * What the judge gave one criterion, 0 to 10.
 */
export type Score = { id: string, label: string, score: number | null, };

export type ScoreBin = { passed: number, failed: number, };

export type SettingsView = { fields: Array<Field>, defaults: Values, values: Values, revision: string, file: string | null, fileIssues: Array<string>,
/**
 * What is in force while the file has issues.
 */
consequence: string,
/**
 * What the page can do about each of those issues.
 */
mends: Array<MendOffer | null>, config: Flaws,
/**
 * Whether the judge also scores the reply of a headless run.
 */
judgesHeadless: boolean, faults: Array<string>,
/**
 * If not, one of the faults says why.
 */
judgeWorks: boolean, builtInCriteria: Array<Criterion>, builtInExceptions: Array<string>, hasCriteriaFile: boolean, fileCriteria: Array<Criterion> | null, fileExceptions: Array<string>, };

export type ShownCall = { call: string, result: string | null, };

export type Spent = {
/**
 * Retries included.
 */
calls: number, inputTokens: number, outputTokens: number,
/**
 * Some of those tokens are estimated.
 */
estimated: boolean, durationMs: number, };

export type Summary = {
/**
 * One for each span between two edges.
 */
buckets: Array<{ [key in Guard]?: Tally }>, scores: [ScoreBin, ScoreBin, ScoreBin, ScoreBin, ScoreBin, ScoreBin, ScoreBin, ScoreBin, ScoreBin, ScoreBin],
/**
 * Of all time, the latest first. A subagent counts for the conversation at the top.
 */
sessions: Array<string>,
/**
 * Files whose records are missing, each with the cause.
 */
unreadable: Array<string>, followed: Breakdown<Counts>,
/**
 * The most overruled first.
 */
oftenOverruled: Array<OverruledRule>,
/**
 * Dry runs included, since their calls are made too.
 */
sideCalls: Breakdown<Spent>, reviews: Reviews, };

export type SummaryRequest = { cursor?: string, edges: Array<number>, };

/**
 * Interventions, and those that a dry run only recorded.
 */
export type Tally = { enforced: number, dryRun: number, };

export type Tokens = {
/**
 * Cached input included.
 */
input: number,
/**
 * Reasoning included.
 */
output: number, };

export type TrialRequest = { changes: Values, question: string, reply: string, };

/**
 * How a turn ended.
 */
export type TurnResult = "completed" | "max-tokens" | "aborted" | "error" | "halted" | "blocked" | "interrupted" | "open" | "other";

/**
 * What is used of one limit.
 */
export type Use = { limit: Limit, used: number,
/**
 * 0 if the limit is off.
 */
max: number, estimated: boolean, };

export type ViewRequest = { cursor?: string, };

/**
 * A decision with its wording in the page's language.
 */
export type Worded<T> = { what: string, why: string, } & T;
