/** A list of decisions, each of which opens to its evidence. */
import { useState, type ReactNode } from 'react'
import { capitalised, date, moment } from '../format.ts'
import type { Guard, Row, Worded } from '../generated.ts'
import { titleOf } from '../host.ts'
import { Icon } from '../ui/Icon.tsx'
import { Evidence, toneOf } from './Evidence.tsx'
import { guardName, modeName, stepsIn } from './words.ts'

interface Options {
  /** Name each row's conversation. */
  titled?: boolean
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

function Item({ row, titled, footer }: { row: Worded<Row> } & Options) {
  const [isOpen, setOpen] = useState(false)
  return (
    <li data-steps-in={stepsIn(row)}>
      <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <GuardLabel guard={row.guard} />
        <span className="bs-what">
          <b>{capitalised(row.what)}</b> {row.dryRun && row.action !== 'pass' && <DryRunTag />}{' '}
          {row.total !== undefined && <span className="bs-tag" data-tone={toneOf(row)}>{row.total}</span>} <span>{row.why}</span>
        </span>
        {titled && <span className="bs-title">{titleOf(row.session)}</span>}
        <time dateTime={row.time} title={date(row.time, { dateStyle: 'medium', timeStyle: 'medium' })}>{moment(row.time)}</time>
        <Icon name="chevron" size={14} />
      </button>
      {isOpen && (
        <div className="bs-opened">
          <Evidence decision={row} />
          {footer?.(row)}
        </div>
      )}
    </li>
  )
}
