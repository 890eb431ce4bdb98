/** The facts behind one decision. */
import type { ReactNode } from 'react'
import { duration, number } from '../format.ts'
import { NO_ANSWER_WORDS, PASS_MARK, type Cost, type Decision, type Evidence as Logged, type Followed, type Worded } from '../generated.ts'
import { pick, say } from '../host.ts'
import { useAnswer } from '../poll.ts'
import { followedName, stepsIn, turnName } from './words.ts'

/** A record of the audit trail, or a case of a scan. */
type Placed = Omit<Decision, 'model'> & Partial<Cost> & { session: string; model?: string | null; followed?: Followed | null }

type Fact = [name: string, value: ReactNode]

export const toneOf = ({ reason }: Decision): string => ({ pass: 'success', fail: 'error' })[reason] ?? 'none'

export function Evidence({ decision }: { decision: Placed }) {
  const { session, guard, turn, step, model, tool, count, trips, channel, at, length, scores, followed } = decision
  const { value, error } = useAnswer('evidence', { session, turn, step, channel, at }) ?? {}
  const fault = value?.fault ?? error?.message
  return (
    <div className="bs-evidence" aria-busy={!value && !error}>
      {scores && <Scores scores={scores} />}
      <Facts
        facts={[
          [say('Request', '请求'), value?.found?.request],
          ...quoted(decision, value?.found),
          [say('Tool', '工具'), tool],
          [countName(decision.reason), count && number(count)],
          [say('Trips on this problem', '同一问题触发次数'), trips !== 1 && trips],
          [say('Repetition', '重复'), at && length && say(`${number(length)} of ${number(at)} characters`, `${number(at)} 个字符中有 ${number(length)} 个重复`)],
          [say('Second opinion', '第二意见'), guard !== 'judge' && opinionOf(decision)],
          ...sideCall(decision),
          [say('What followed', '之后'), followed && followedName(followed)],
          [say('Where', '位置'), [turnName(turn) + say(`, step ${step}`, `，第 ${step} 步`), model, session].filter(Boolean).join(' · ')],
        ]}
      />
      {fault && <p className="bs-hint">{say("The request and the evidence come from dsh's log, which cannot be read: ", '请求和证据取自 dsh 的日志，但无法读取：')}{fault}</p>}
      {guard === 'judge' && decision.reason === 'fail' && !wasSent(decision) && (
        <p className="bs-hint">
          {say(
            "The judge's advice was not sent to the model, so it is in no log. It lasts only until dsh stops, unless “Store conversation text” is on.",
            '评审的修改意见没有发给模型，因此不在日志里。除非开启“保存对话内容”，它只保留到 dsh 退出为止。',
          )}
        </p>
      )}
    </div>
  )
}

const wasSent = (decision: Placed): boolean => stepsIn(decision) && !decision.dryRun

/** What `count` counts. */
function countName(reason: string): string {
  const steps = say('Steps', '步数')
  const names: Record<string, string> = {
    'review': steps,
    'step-limit': steps,
    'no-way-forward': steps,
    'token-limit': say('Tokens', '词元'),
    'time-limit': say('Minutes', '分钟'),
    'idle-rounds': say('Rounds', '轮次'),
    'open-todos': say('Open todos', '未完成的待办'),
  }
  return names[reason] ?? say('Attempts', '尝试次数')
}

/** The verdict, with the model's own reason as a quotation, or else why there was none. */
function opinionOf({ guard, opinion, noAnswer, text }: Placed): ReactNode {
  if (opinion === undefined) return noAnswer && say('None came: ', '没有得到回答：') + pick(NO_ANSWER_WORDS[noAnswer])
  const [bad, good] = guard === 'rescue' ? [say('Wrong', '有问题'), say('Fine', '没有问题')] : [say('Stuck', '卡住了'), say('Moving', '仍在推进')]
  return <>{opinion ? bad : good}{text?.reason && <>{say(': ', '：')}<q>{text.reason}</q></>}</>
}

/** What the guard saw, from the record while that has it, and else from the log. */
function quoted(decision: Placed, logged?: Logged | null): Fact[] {
  const { guard, text } = decision
  const code = (words?: string | null, key?: number) => words && <code key={key}>{words}</code>
  const message = wasSent(decision) && guard !== 'breaker' ? logged?.message : null
  const calls = guard === 'gate' && !text && !message ? logged?.calls : undefined
  return [
    [say('Kept failing', '反复出现的失败'), guard === 'gate' && code(text?.failure)],
    [say('Tried', '试过的调用'), text?.tried?.map(code)],
    [say('Last calls', '最近的调用'), calls?.length && calls.map(({ call, result }, index) => <div key={index}>{code(call)}{result && <samp>{result}</samp>}</div>)],
    [say('What repeated', '重复的内容'), guard === 'breaker' && code(logged?.output)],
    [say('Last words', '最后的输出'), guard === 'rescue' && code(logged?.output)],
    [say('Told the model', '发给模型的消息'), code(message)],
  ]
}

/** A judge's decision on its own, away from a feed. */
export function Verdict({ decision }: { decision: Worded<Decision> }) {
  return (
    <div className="bs-evidence">
      <p className="bs-verdict" data-tone={toneOf(decision)}>
        <strong>{decision.total ?? '—'}</strong>
        <span>{decision.why}</span>
      </p>
      {decision.scores && <Scores scores={decision.scores} />}
      <Facts facts={sideCall(decision)} />
    </div>
  )
}

function sideCall({ text, route, tokens, estimated, durationMs = 0, error }: Pick<Decision, 'text'> & Partial<Cost>): Fact[] {
  const used = tokens && `${number(tokens.input + tokens.output)} ${estimated ? say('tokens (estimated)', '词元（估算）') : say('tokens', '词元')}`
  return [
    [say('Advice', '修改意见'), text?.fix],
    [say('Error', '错误'), error && [error, text?.failure].filter(Boolean).join(': ')],
    [say('Cost', '开销'), used && [used, duration(durationMs), route?.model].filter(Boolean).join(' · ')],
  ]
}

function Facts({ facts }: { facts: Fact[] }) {
  return (
    <dl className="bs-facts">
      {facts.filter(([, value]) => value).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  )
}

function Scores({ scores }: { scores: NonNullable<Decision['scores']> }) {
  return (
    <ul className="bs-scores">
      {scores.map(({ label, score }, index) => (
        <li key={index} data-tone={score !== null && score < PASS_MARK ? 'error' : 'success'}>
          <span>{label}</span>
          <i><i style={{ width: `${(score ?? 0) * 10}%` }} /></i>
          <b>{score === null ? '—' : `${score}/10`}</b>
        </li>
      ))}
    </ul>
  )
}
