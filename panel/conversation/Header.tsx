/** Backstop's part of a conversation's header: the count, a pending gate or a pause, and the switches. */
import { useEffect, useState } from 'react'
import { call } from '../api.ts'
import { modeName } from '../decisions/words.ts'
import type { ControlRequest } from '../generated.ts'
import { say, titleOf } from '../host.ts'
import { refresh, usePoll } from '../poll.ts'
import { Store, useStore } from '../store.ts'
import { Icon } from '../ui/Icon.tsx'
import { HeaderCount } from './HeaderCount.tsx'

const shownHeaders = new Store(0)

export function Header({ sessionId }: { sessionId: string }) {
  useEffect(() => {
    shownHeaders.set(shownHeaders.value + 1)
    return () => shownHeaders.set(shownHeaders.value - 1)
  }, [])
  return (
    <>
      <HeaderCount sessionId={sessionId} />
      <Switches session={sessionId} />
    </>
  )
}

/** Until the first message dsh shows no header, so the switches stand in the message box. */
export function BeforeHeader({ sessionId }: { sessionId: string }) {
  return useStore(shownHeaders) > 0 ? null : <Switches session={sessionId} isAlone />
}

function Switches({ session, isAlone }: { session: string; isAlone?: boolean }) {
  const { data: standing } = usePoll('control', { session })
  const [refusal, setRefusal] = useState<string>()
  useEffect(() => setRefusal(undefined), [session, standing])
  if (!standing) return null

  const send = async (command: ControlRequest['command'], to = session) => {
    const { error } = await call('control', { session: to, command })
    setRefusal(error?.message)
    await refresh('control')
  }
  const fault = refusal ?? standing.fault
  const pausedIn = standing.state === 'paused' ? standing.session : undefined
  const [label, command] = pausedIn ? [say('Resume Backstop', '恢复 Backstop'), 'on' as const] : [say('Pause Backstop', '暂停 Backstop'), 'off' as const]
  const [status, shortStatus] = {
    watching: [],
    'gate-shut': [say('Gate is holding calls', '闸门拦截中'), say('Gate', '闸门')],
    paused: [
      pausedIn && pausedIn !== session ? say(`Paused in ${titleOf(pausedIn)}`, `已在“${titleOf(pausedIn)}”中暂停`) : say('Backstop is paused', 'Backstop 已暂停'),
      say('Paused', '已暂停'),
    ],
    off: [say('Backstop is off', 'Backstop 已关闭'), modeName('off')],
  }[standing.state]

  return (
    <span className="bs bs-switches" role="group" aria-label={say('Backstop in this conversation', '本对话中的 Backstop')}>
      <span role="status">
        {status && (
          <span className="bs-tag" data-tone={standing.state === 'off' ? 'none' : 'warn'} title={status}>
            <span className="bs-long">{status}</span>
            <span className="bs-short">{shortStatus}</span>
          </span>
        )}
      </span>
      {fault && (
        <span role="alert" className="bs-tag" data-tone="error" title={fault} aria-label={fault}>
          {refusal ? say('Not done', '未能执行') : say('Not stored', '未能保存')}
        </span>
      )}
      {standing.state === 'gate-shut' && <button type="button" className="bs-chip" data-tone="info" onClick={() => send('unlock')}>{say('Unlock', '解除')}</button>}
      {standing.state !== 'off' && (
        <button type="button" className="bs-chip" data-tone={pausedIn && 'info'} aria-label={label} title={label} onClick={() => send(command, pausedIn)}>
          {pausedIn ? say('Resume', '恢复') : <><Icon name="pause" size={14} />{isAlone && 'Backstop'}</>}
        </button>
      )}
    </span>
  )
}
