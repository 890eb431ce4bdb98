/** What the judge and the second opinions cost. */
import { GuardLabel } from '../decisions/Rows.tsx'
import { modelName } from '../decisions/words.ts'
import { compact, counted, duration, number } from '../format.ts'
import { GUARDS, type Reviews as ReviewCounts, type Spent, type Summary } from '../generated.ts'
import { say } from '../host.ts'
import { Card } from '../ui/controls.tsx'
import { Table } from '../ui/Table.tsx'

const tokens = ({ inputTokens, outputTokens, estimated }: Spent) => (estimated ? '≈' : '') + compact(inputTokens + outputTokens)
const cells = (spent: Spent): string[] => [compact(spent.calls), tokens(spent)]

export function SideCalls({ summary: { sideCalls, reviews } }: { summary: Summary }) {
  const { total, guards, models } = sideCalls
  const [input, output] = [compact(total.inputTokens), compact(total.outputTokens)]
  const each = duration(total.durationMs / Math.max(total.calls, 1))
  const figures = [
    [tokens(total), total.estimated ? say('tokens, partly estimated', '词元（部分为估算）') : say('tokens', '词元'), say(`${input} in, ${output} out`, `输入 ${input}，输出 ${output}`)],
    [duration(total.durationMs), say('in all', '总耗时'), counted(total.calls, 'call', 'calls', '次调用') + say(`, ${each} each`, `，平均 ${each}`)],
  ]
  const heads = [say('Calls', '调用'), say('Tokens', '词元')]
  return (
    <Card title={say('Side calls', '额外调用')} note={say('What the judge, the reviews and the other second opinions cost.', '评审、复查和其他第二意见的开销。')}>
      <ul className="bs-figures">
        {figures.map(([figure, unit, detail]) => (
          <li key={unit}>
            <p className="bs-note"><strong>{figure}</strong> {unit}</p>
            <p className="bs-hint">{detail}</p>
          </li>
        ))}
      </ul>
      <Reviews {...reviews} />
      {total.calls > 0 && (
        <>
          <Table heads={[say('By guard', '按防护'), ...heads]} rows={GUARDS.flatMap(guard => (guards[guard] ? [[<GuardLabel key={guard} guard={guard} />, ...cells(guards[guard])]] : []))} />
          <Table heads={[say("By the agent's model", '按对话模型'), ...heads]} rows={Object.entries(models).map(([model, spent]) => [modelName(model), ...cells(spent)])} />
        </>
      )}
    </Card>
  )
}

function Reviews({ moving, stuck, unanswered, spent }: ReviewCounts) {
  const all = moving + stuck + unanswered
  if (all === 0) return null
  const [a, b, c] = [moving, stuck, unanswered].map(number)
  return (
    <p className="bs-note">
      {counted(all, 'review', 'reviews', '次复查')}
      {say(`, for ${tokens(spent)} tokens: ${a} moving, ${b} stuck, ${c} with no answer.`, `，共 ${tokens(spent)} 词元：${a} 次仍在推进，${b} 次卡住，${c} 次没有回答。`)}
    </p>
  )
}
