/** A list of decisions, each of which opens to its evidence. */
import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useState, type ReactNode } from 'react'
import { capitalised, date, moment } from '../format.ts'
import type { Guard, Row, Worded } from '../generated.ts'
import { listed, say, titleOf } from '../host.ts'
import { openConversation } from '../navigation.ts'
import { Icon } from '../ui/Icon.tsx'
import { Evidence, toneOf } from './Evidence.tsx'
import { guardName, modeName, stepsIn, turnName } from './words.ts'

interface Options {
  /** The conversation that the list is shown in. Without one, each row names its own. */
  within?: string
  /** Shown under an open row's evidence. */
  footer?(row: Row): ReactNode
}

export function GuardLabel({ guard }: { guard: Guard }) {
  return <span className="bs-guard" data-guard={guard}>{guardName(guard)}</span>
}

export function DryRunTag() {
  return <span className="bs-tag" data-tone="warn">{modeName('dry-run')}</span>
}

export function Rows({ rows, ...options }: { rows: Worded<Row>[] } & Options) {
  return <ul className="bs-rows">{rows.map(row => <Item key={row.id} row={row} {...options} />)}</ul>
}

function Item({ row, within, footer }: { row: Worded<Row> } & Options) {
  const origin = within && originOf(row, within)
  return (
    <Openable
      place={row}
      stepsIn={stepsIn(row) || Boolean(row.endsTurn)}
      titled={!within}
      what={
        <>
          <b>{capitalised(row.what)}</b> {row.dryRun && row.action !== 'pass' && <DryRunTag />} {origin && <span className="bs-tag">{origin}</span>}{' '}
          {row.total !== undefined && <span className="bs-tag" data-tone={toneOf(row)}>{row.total}</span>} <span>{row.why}</span>
        </>
      }
      actions={footer?.(row)}
    >
      <Evidence decision={row} />
    </Openable>
  )
}

/** How a record of another conversation comes to be in the list of `session`. */
function originOf(row: Row, session: string): string | undefined {
  if (row.session === session) return undefined
  return row.ancestors?.includes(session) ? say('Subagent', '子智能体') : say('Inherited', '继承')
}

interface Place {
  guard: Guard
  session: string
  ancestors?: string[]
  turn: number
  time: string | null
}

/** One line of a list, which opens to `children` and to the way to its conversation. */
export function Openable(props: { place: Place; what: ReactNode; stepsIn: boolean; titled: boolean; actions?: ReactNode; children: ReactNode }) {
  const { guard, session, ancestors = [], turn, time } = props.place
  const [isOpen, setOpen] = useState(false)
  const [parent] = ancestors
  const title = parent ? say(`Subagent of ${titleOf(parent)}`, `${titleOf(parent)} 的子智能体`) : titleOf(session)
  const target = isOpen ? [session, ...ancestors].find(listed) : undefined
  return (
    <li data-steps-in={props.stepsIn}>
      <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <GuardLabel guard={guard} />
        <span className="bs-what">{props.what}</span>
        {props.titled && <span className="bs-title" title={title}>{title}</span>}
        {props.titled && <span className="bs-turn">{turnName(turn)}</span>}
        {time && <time dateTime={time} title={date(time, { dateStyle: 'medium', timeStyle: 'medium' })}>{moment(time)}</time>}
        <Icon name="chevron" size={14} />
      </button>
      {isOpen && (
        <div className="bs-opened">
          {props.children}
          <div className="bs-actions">
            {target && (
              <Button variant="outline" size="sm" onClick={() => openConversation(target, target === session ? turn : undefined)}>
                {say('Open the conversation', '打开对话')}
              </Button>
            )}
            {props.actions}
          </div>
        </div>
      )}
    </li>
  )
}
