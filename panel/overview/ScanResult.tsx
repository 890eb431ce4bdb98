/** A finished scan, in the parts that `dsh-backstop replay` prints. */
import { Evidence } from '../decisions/Evidence.tsx'
import { Openable } from '../decisions/Rows.tsx'
import { modelName } from '../decisions/words.ts'
import { capitalised, counted, date, number } from '../format.ts'
import { TROUBLE_WORDS, TURN_RESULT_WORDS, type Case, type Remark, type ReplayedTurn, type Report, type ScanStatus, type TurnResult } from '../generated.ts'
import { pick, say } from '../host.ts'
import { titleOf } from '../sessions.ts'
import { Banner } from '../ui/controls.tsx'
import { Table } from '../ui/Table.tsx'

const share = (part: number, whole: number): string => `${((100 * part) / Math.max(whole, 1)).toFixed(1)}%`
const times = (count: number): string => (count === 1 ? 'time' : 'times')

export function ScanResult({ started, folder, report, counts, worst }: ScanStatus & { state: 'done' }) {
  const remarks = (
    <>
      <Remarks title={say('Logs skipped: ', '已跳过的日志：')} count={counts.skipped} remarks={report.skipped} />
      <Remarks title={say('Logs read only in part: ', '只读取了一部分的日志：')} count={counts.damaged} remarks={report.damaged} />
    </>
  )
  const when = <time dateTime={started}>{date(started, { dateStyle: 'medium', timeStyle: 'short' })}</time>
  const ran = <p className="bs-hint">{say('Scanned on ', '扫描时间：')}{when}</p>
  if (report.logs === 0) {
    const nothing = say(`No session logs could be read in ${folder}. dsh's SQLite store is not read.`, `在 ${folder} 中没有可读的会话日志。不读取 dsh 的 SQLite 存储。`)
    return <div className="bs-scan">{ran}<p className="bs-note" role="status">{nothing}</p>{remarks}</div>
  }
  const [did, would] = [report.liveFindings, counts.findings - report.liveFindings]
  return (
    <div className="bs-scan">
      {ran}
      <div className="bs-scan-figures bs-note" role="status">
        {did > 0 && <p><strong>{number(did)}</strong> {say(`${times(did)} Backstop stepped in`, '次实际介入')}</p>}
        {(would > 0 || did === 0) && <p><strong>{number(would)}</strong> {say(`${times(would)} Backstop would have stepped in`, '次本会介入')}</p>}
        <p><strong>{number(report.turns)}</strong> {say(report.turns === 1 ? 'turn in' : 'turns in', '个回合，来自')} {counted(report.sessions, 'conversation', 'conversations', '个对话')}</p>
        <p>
          <strong>{number(report.charsAfterCuts)}</strong> {say('characters came after the breaker would have cut', '个字符出现在熔断本会切断之后')}
          {say(` (${share(report.charsAfterCuts, report.outputChars)} of all output)`, `（占全部输出的 ${share(report.charsAfterCuts, report.outputChars)}）`)}
        </p>
      </div>
      <Tables {...report} />
      {worst.length > 0 && (
        <div>
          <h4>{say('Worst cases', '最严重的情况')}</h4>
          <ul className="bs-rows">{worst.map((found, index) => <CaseRow key={index} found={found} />)}</ul>
        </div>
      )}
      <Turns
        title={say('Turns that hit the output cap with no guard stepping in: ', '达到输出上限却没有防护介入的回合：') + number(counts.capped)}
        turns={report.cappedTurns}
        size={({ outputChars }) => counted(outputChars, 'character', 'characters', '个字符')}
      />
      <Turns
        title={say('Longest turns', '最长的回合')}
        turns={report.longestTurns}
        size={({ steps, reviews }) => counted(steps, 'step', 'steps', '步') + (reviews > 0 ? ` · ${counted(reviews, 'review', 'reviews', '次复查')}` : '')}
      />
      {remarks}
      <p className="bs-hint">
        {say('The judge needs a model, so it is not replayed. ', '评审需要调用模型，因此不参与回放。')}
        {counts.reviews > 0 &&
          say(`Reviews that the gate would have made, one side call each: ${number(counts.reviews)}. `, `闸门本会复查 ${number(counts.reviews)} 次，每次一个额外调用。`)}
        {counts.candidates > 0 &&
          say(
            `Suspects that only a second opinion can confirm, and so not counted: ${number(counts.candidates)}, with ${number(report.charsAfterCandidates)} characters of output after them. `,
            `有 ${number(counts.candidates)} 处疑似情况须由模型确认，未计入，其后还有 ${number(report.charsAfterCandidates)} 个字符的输出。`,
          )}
        {report.guardedSessions > 0 &&
          say(
            `Conversations in which Backstop did step in, and so changed what followed: ${number(report.guardedSessions)}.`,
            `有 ${number(report.guardedSessions)} 个对话 Backstop 当时已经介入，后续走向因此改变。`,
          )}
      </p>
    </div>
  )
}

function Tables({ endings, models, turns }: Report) {
  const byUse = Object.entries(models).sort(([, a], [, b]) => b.turns - a.turns)
  const troubles = (Object.keys(TROUBLE_WORDS) as (keyof typeof TROUBLE_WORDS)[]).filter(trouble => byUse.some(([, tally]) => tally[trouble]))
  return (
    <div className="bs-scan-tables">
      <Table
        heads={[say('Model', '模型'), say('Turns', '回合'), ...troubles.map(trouble => capitalised(pick(TROUBLE_WORDS[trouble])))]}
        rows={byUse.map(([name, tally]) => [modelName(name), number(tally.turns), ...troubles.map(trouble => number(tally[trouble] ?? 0))])}
      />
      <Table
        heads={[say('How turns ended', '回合如何结束'), say('Turns', '回合'), say('Share', '占比')]}
        rows={Object.entries(endings).map(([ending, count]) => [pick(TURN_RESULT_WORDS[ending as TurnResult]), number(count), share(count, turns)])}
      />
    </div>
  )
}

function Turns({ title, turns, size }: { title: string; turns: ReplayedTurn[]; size: (turn: ReplayedTurn) => string }) {
  if (turns.length === 0) return null
  return (
    <div>
      <h4>{title}</h4>
      <ul className="bs-hint">
        {turns.map((turn, index) => (
          <li key={index} title={turn.session}>{titleOf(turn.session)} · {say(`turn ${turn.turn}`, `第 ${turn.turn} 回合`)} · {size(turn)}</li>
        ))}
      </ul>
    </div>
  )
}

function CaseRow({ found }: { found: Case }) {
  const { why, charsAfter, callsAfter } = found
  const more = charsAfter
    ? counted(charsAfter, 'more character', 'more characters', '个字符')
    : callsAfter && counted(callsAfter, 'more call', 'more calls', '次调用')
  const what = <><b>{capitalised(why)}</b> {more ? say(`${more} followed`, `之后还有 ${more}`) : null}</>
  return (
    <Openable place={found} what={what} stepsIn titled>
      <Evidence decision={{ ...found, action: found.action ?? 'pass', dryRun: !found.live }} />
    </Openable>
  )
}

function Remarks({ title, count, remarks }: { title: string; count: number; remarks: Remark[] }) {
  if (count === 0) return null
  return <Banner tone="warn" title={title + number(count)}>{remarks.map(({ file, message }) => <p key={file}>{file}: {message}</p>)}</Banner>
}
