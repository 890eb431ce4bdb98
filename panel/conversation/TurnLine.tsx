/** One quiet line under a turn in which Backstop stepped in. dsh 0.2 hides the messages that it gave the model. */
import { useState } from 'react'
import { Rows } from '../decisions/Rows.tsx'
import { intervenes } from '../decisions/words.ts'
import type { Row } from '../generated.ts'
import { say, type SessionProps, type Turn } from '../host.ts'
import { Icon } from '../ui/Icon.tsx'
import { tallied, useRecord } from './record.ts'

export function TurnLine({ sessionId, useChat, turn }: SessionProps & { turn: Turn }) {
  const [isOpen, setOpen] = useState(false)
  const ofSubagent = (row: Row) => row.ancestors?.includes(sessionId)
  // A subagent numbers its own turns, and works on between its parent's. That goes to the turn which it wakes.
  const since = useChat?.(({ timeline }) => timeline?.turns.get(turn.turn - 1)?.end?.time) ?? turn.start?.time ?? Infinity
  const isInTurn = (row: Row, time = Date.parse(row.time)) =>
    ofSubagent(row) ? time > since && time <= (turn.end?.time ?? Infinity) : row.turn === turn.turn
  const rows = useRecord(sessionId).data?.rows.filter(row => !row.dryRun && row.action !== 'pass' && isInTurn(row)) ?? []
  const interventions = rows.filter(intervenes)
  const [last] = interventions
  if (!last) return null

  const where = ofSubagent(last) ? say(' in a subagent', '（子智能体）') : ''
  const line = `Backstop ${last.what}${where}${say(': ', '：')}${last.why}`
  return (
    <div className="bs bs-turn-line">
      <button type="button" aria-expanded={isOpen} title={line} onClick={() => setOpen(!isOpen)}>
        <Icon name="backstop" size={14} />
        <span>{line}</span>
        {interventions.length > 1 && <span className="bs-tag">{tallied({ enforced: interventions.length, dryRun: 0 })}</span>}
        <Icon name="chevron" size={14} />
      </button>
      {isOpen && <Rows rows={rows.toReversed()} within={sessionId} isInChat />}
    </div>
  )
}
