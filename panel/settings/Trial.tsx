/** "Try it": the real judge, under the settings on this page. */
import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { call, useCurrent, type Refusal, type Result } from '../api.ts'
import { Verdict } from '../decisions/Evidence.tsx'
import type { Decision, Worded } from '../generated.ts'
import { say } from '../host.ts'
import { Store, useStore } from '../store.ts'
import { Card } from '../ui/controls.tsx'
import { once } from '../ui/once.ts'
import { useForm } from './form.ts'
import { placeOf } from './words.ts'

// These outlive a visit to another part of the page, and are stored nowhere.
const sample = new Store({ question: '', reply: '' })
const underWay = new Store<AbortController | undefined>(undefined)
const latest = new Store<{ asked: string; result: Result<Worded<Decision> | null> } | undefined>(undefined)

function cancel() {
  underWay.value?.abort()
  underWay.set(undefined)
}

export function Trial() {
  const { changes, values } = useForm()
  const { question, reply } = useStore(sample)
  const running = useStore(underWay)
  const last = useStore(latest)
  const error = useCurrent(last?.result.error)
  const asked = JSON.stringify([values, question, reply])
  const explain = ({ issues, message }: Refusal) => (issues?.length ? issues.map(issue => `${placeOf(issue.key, values)}: ${issue.message}`) : [message])

  const run = async () => {
    const controller = new AbortController()
    underWay.set(controller)
    const result = await call('trial', { changes, question, reply }, controller.signal)
    if (controller.signal.aborted) return
    latest.set({ asked, result })
    underWay.set(undefined)
  }

  return (
    <Card
      title={say('Try it', '试一试')}
      note={say('The real judge scores a reply by the criteria as they stand here, saved or not.', '用本页当前的标准（无需先保存）让真正的评审打分。')}
    >
      <label className="bs-labelled">
        {say('Question', '问题')}
        <textarea className="bs-input" rows={2} value={question} onChange={({ target }) => sample.set({ question: target.value, reply })} />
      </label>
      <label className="bs-labelled">
        {say('Reply', '回复')}
        <textarea className="bs-input" data-tall rows={5} value={reply} onChange={({ target }) => sample.set({ question, reply: target.value })} />
      </label>
      <div className="bs-actions">
        <Button variant={running ? 'outline' : 'primary'} size="sm" disabled={!running && !reply.trim()} onClick={once(running ? cancel : run)}>
          {running ? say('Cancel', '取消') : say('Score it', '开始评分')}
        </Button>
        <span className="bs-hint" role="status">
          {running
            ? say('Waiting for the judge…', '正在等待评审…')
            : last && last.asked !== asked
              ? say('Changed since this score.', '评分之后内容有改动。')
              : say('Calls the model, and is not recorded.', '会调用模型，不计入记录。')}
        </span>
      </div>
      <div className="bs-trial-result" aria-live="polite" data-stale={Boolean(running) || last?.asked !== asked}>
        {error && explain(error).map((line, index) => <p key={index} className="bs-error">{line}</p>)}
        {last?.result.value && <Verdict decision={last.result.value} />}
      </div>
    </Card>
  )
}
