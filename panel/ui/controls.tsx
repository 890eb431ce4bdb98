/** Controls that dsh 0.1 lacks. Each is a native element, and so works by keyboard. */
import { useId, type ButtonHTMLAttributes, type InputHTMLAttributes, type ReactNode, type SelectHTMLAttributes } from 'react'
import { Icon, type IconName } from './Icon.tsx'

export function Switch(props: InputHTMLAttributes<HTMLInputElement>) {
  return <input type="checkbox" role="switch" className="bs-switch" {...props} />
}

export function Select(props: SelectHTMLAttributes<HTMLSelectElement>) {
  return (
    <span className="bs-select">
      <select {...props} />
      <Icon name="chevron" size={14} />
    </span>
  )
}

export function IconButton({ icon, label, ...rest }: { icon: IconName; label: string } & ButtonHTMLAttributes<HTMLButtonElement>) {
  return (
    <button type="button" className="bs-icon-button" aria-label={label} title={label} {...rest}>
      <Icon name={icon} />
    </button>
  )
}

export function Segments<Value extends string>(props: {
  label: string
  value: Value
  options: [value: Value, label: string][]
  onChange(value: Value): void
}) {
  const name = useId()
  return (
    <div className="bs-segments" role="radiogroup" aria-label={props.label}>
      {props.options.map(([value, label]) => (
        <label key={value}>
          <input type="radio" name={name} checked={value === props.value} onChange={() => props.onChange(value)} />
          <span>{label}</span>
        </label>
      ))}
    </div>
  )
}

/** `setting` is the key by which a link finds it. */
export function Card(props: { title: ReactNode; note?: ReactNode; actions?: ReactNode; setting?: string; children?: ReactNode }) {
  const { title, note, actions, setting, children } = props
  const id = useId()
  return (
    <section className="bs-card" aria-labelledby={id} data-setting={setting}>
      <header>
        <div>
          <h3 id={id}>{title}</h3>
          {note && <p className="bs-note">{note}</p>}
        </div>
        {actions && <div className="bs-actions">{actions}</div>}
      </header>
      {children}
    </section>
  )
}

export function Banner({ tone, title, actions, children }: { tone: 'error' | 'warn' | 'info'; title: string; actions?: ReactNode; children?: ReactNode }) {
  return (
    <div className="bs-banner" data-tone={tone} role={tone === 'info' ? 'status' : 'alert'}>
      <Icon name={tone === 'info' ? 'check' : 'alert'} />
      <div>
        <strong>{title}</strong>
        {children}
        {actions && <div className="bs-actions">{actions}</div>}
      </div>
    </div>
  )
}
