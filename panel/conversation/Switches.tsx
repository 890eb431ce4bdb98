/** A halt, a pending gate or a pause, and the buttons that end them. */
import { useEffect, useState } from 'react'
import { call, useCurrent, type Refusal } from '../api.ts'
import type { ControlRequest } from '../generated.ts'
import { say, type SessionProps } from '../host.ts'
import { refresh, usePoll } from '../poll.ts'
import { titleOf } from '../sessions.ts'
import { Icon } from '../ui/Icon.tsx'
import { Continue, useIsHalted } from './Continue.tsx'
import { useLanguageOfThisPage } from './language.ts'

/** `isAlone`: nothing beside the switches says that they are Backstop's. */
export function Switches({ isAlone, ...props }: SessionProps & { isAlone?: boolean }) {
  const session = props.sessionId
  const { data: control } = usePoll('control', { session })
  const isHalted = useIsHalted(props)
  const [lastRefusal, setRefusal] = useState<Refusal>()
  const refusal = useCurrent(lastRefusal)
  useEffect(() => setRefusal(undefined), [session, control?.state, isHalted])
  useLanguageOfThisPage(session)
  if (!control) return null

  const send = async (command: ControlRequest['command'], to = session) => {
    const { error } = await call('control', { session: to, command })
    setRefusal(error)
    await refresh('control')
  }
  const fault = refusal?.message ?? control.fault
  const pausedIn = control.state === 'paused' ? control.session : undefined
  const [label, command] = pausedIn ? [say('Resume Backstop', '恢复 Backstop'), 'on' as const] : [say('Pause Backstop', '暂停 Backstop'), 'off' as const]
  const isGateShut = control.state === 'gate-shut' && !isHalted
  const status = {
    watching: undefined,
    'gate-shut': isGateShut && say('Gate is holding calls', '闸门拦截中'),
    paused: pausedIn && pausedIn !== session ? say(`Paused in ${titleOf(pausedIn)}`, `已在“${titleOf(pausedIn)}”中暂停`) : say('Backstop is paused', 'Backstop 已暂停'),
    off: say('Backstop is off', 'Backstop 已关闭'),
  }[control.state] || (isHalted && say('Backstop ended the turn', 'Backstop 结束了回合'))

  return (
    <span className="bs bs-switches" role="group" aria-label={say('Backstop in this conversation', '本对话中的 Backstop')}>
      <span role="status">
        {status && <span className="bs-tag" data-tone={control.state === 'off' ? 'none' : 'warn'} title={status}>{status}</span>}
      </span>
      {fault && (
        <span role="alert" className="bs-tag" data-tone="error" title={fault} aria-label={fault}>
          {refusal ? say('Not done', '未能执行') : say('Not stored', '未能保存')}
        </span>
      )}
      {isHalted && <Continue {...props} onRefusal={setRefusal} />}
      {isGateShut && <button type="button" className="bs-chip" data-tone="info" onClick={() => send('unlock')}>{say('Unlock', '解除')}</button>}
      {control.state !== 'off' && (
        <button type="button" className="bs-chip" data-tone={pausedIn && 'info'} aria-label={label} title={label} onClick={() => send(command, pausedIn)}>
          {pausedIn ? say('Resume', '恢复') : <><Icon name="pause" size={14} />{isAlone && !status && 'Backstop'}</>}
        </button>
      )}
    </span>
  )
}
