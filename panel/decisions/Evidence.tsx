/** The facts behind one decision. */
import type { ReactNode } from 'react'
import { duration, number } from '../format.ts'
import { PASS_MARK, type Cost, type Decision, type Worded } from '../generated.ts'
import { say } from '../host.ts'

export const toneOf = ({ reason }: Decision): string => ({ pass: 'success', fail: 'error' })[reason] ?? 'none'

export function Evidence({ decision }: { decision: Decision }) {
  const { guard, action, turn, step, model, tool, count, at, length, text, scores } = decision
  const hadText = (guard === 'gate' && action === 'trip') || (guard === 'judge' && decision.reason === 'fail')
  return (
    <div className="bs-evidence">
      {scores && <Scores scores={scores} />}
      <Facts
        facts={[
          [say('Kept failing', '反复出现的失败'), text?.failure && <code>{text.failure}</code>],
          [say('Tried', '试过的调用'), text?.tried?.map((call, index) => <code key={index}>{call}</code>)],
          [say('Tool', '工具'), tool],
          [say('Attempts', '尝试次数'), count],
          [say('Repetition', '重复'), at && length && say(`${number(length)} of ${number(at)} characters`, `${number(at)} 个字符中有 ${number(length)} 个重复`)],
          ...sideCall(decision),
          [say('Where', '位置'), [say(`Turn ${turn}, step ${step}`, `第 ${turn} 回合，第 ${step} 步`), model].filter(Boolean).join(' · ')],
        ]}
      />
      {hadText && !text && (
        <p className="bs-hint">
          {say(
            'No text is on record. It lasts only while the dsh that saw it runs, unless “Store conversation text” is on.',
            '没有留存的文字。除非开启“保存对话内容”，文字只保留在当时那个 dsh 进程的内存中。',
          )}
        </p>
      )}
    </div>
  )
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

type Fact = [name: string, value: ReactNode]

function sideCall({ text, route, tokens, durationMs = 0, error }: Decision & Partial<Cost>): Fact[] {
  const used = tokens && number(tokens.input + tokens.output)
  return [
    ['FIX', text?.fix],
    [say('Error', '错误'), error && [error, text?.failure].filter(Boolean).join(': ')],
    [say('Cost', '开销'), used && [`${used} tokens`, duration(durationMs), route?.model].filter(Boolean).join(' · ')],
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
