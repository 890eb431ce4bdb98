/** A list of decisions, each of which opens to its evidence. */
import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useState, type ReactNode } from 'react'
import { capitalised, date, moment } from '../format.ts'
import type { Guard, Row, Worded } from '../generated.ts'
import { say } from '../host.ts'
import { openConversation, whyClosed } from '../navigation.ts'
import { listed, titleOf } from '../sessions.ts'
import { Icon } from '../ui/Icon.tsx'
import { Evidence, toneOf } from './Evidence.tsx'
import { guardName, intervenes, modeName, subagentName, turnName } from './words.ts'

interface Options {
  /** The conversation that the list is shown in. Without one, each row names its own. */
  within?: string
  /** The list stands under its turn in the chat. */
  isInChat?: boolean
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
  const first = options.isInChat ? rows.find(intervenes) : undefined
  return <ul className="bs-rows">{rows.map(row => <Item key={row.id} row={row} startsOpen={row === first} {...options} />)}</ul>
}

function Item({ row, startsOpen, within, isInChat, footer }: { row: Worded<Row>; startsOpen: boolean } & Options) {
  const origin = within && originOf(row, within)
  return (
    <Openable
      place={row}
      stepsIn={intervenes(row)}
      startsOpen={startsOpen}
      isInPlace={isInChat && !row.ancestors?.includes(within ?? '')}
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
  return row.ancestors?.includes(session) ? subagentName(row.session) : say('Inherited', '继承')
}

interface RowAddress {
  guard: Guard
  session: string
  ancestors?: string[]
  turn: number
  time: string | null
}

interface OpenableProps {
  place: RowAddress
  what: ReactNode
  stepsIn: boolean
  titled: boolean
  startsOpen?: boolean
  /** It is shown at its turn, so it needs no way there. */
  isInPlace?: boolean
  actions?: ReactNode
  children: ReactNode
}

/** One line of a list, which opens to `children` and to the way to its conversation. */
export function Openable(props: OpenableProps) {
  const { guard, session, ancestors = [], turn, time } = props.place
  const [isOpen, setOpen] = useState(props.startsOpen ?? false)
  const [parent] = ancestors
  const title = parent ? `${titleOf(parent)} / ${titleOf(session)}` : titleOf(session)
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
            {!props.isInPlace && <WayThere place={props.place} />}
            {props.actions}
          </div>
        </div>
      )}
    </li>
  )
}

/** For a subagent that dsh does not list, it leads to the nearest conversation above. */
function WayThere({ place: { session, ancestors = [], turn } }: { place: RowAddress }) {
  const target = [session, ...ancestors].find(listed) ?? session
  const obstacle = whyClosed(target)
  if (obstacle) return <p className="bs-hint">{obstacle}</p>
  return (
    <Button variant="outline" size="sm" onClick={() => openConversation(target, target === session ? turn : undefined)}>
      {target === session ? say('Open the conversation', '打开对话') : say('Open the conversation above it', '打开上级对话')}
    </Button>
  )
}
