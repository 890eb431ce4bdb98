/** One setting: its name, meaning, default and range, its control, and what is wrong with it. */
import { useId, useState } from 'react'
import { counted, number } from '../format.ts'
import type { Field, Route } from '../generated.ts'
import { language, say } from '../host.ts'
import { Select, Switch } from '../ui/controls.tsx'
import { same } from './changes.ts'
import { useForm } from './form.ts'
import { isListed, useProviders } from './models.ts'
import { choiceName, labelOf, spelledOut } from './words.ts'

/** What ties a control to its label, its meaning and its error. */
interface Wiring {
  id: string
  'aria-describedby': string
  'aria-invalid': boolean
}

interface ControlProps {
  wiring: Wiring
  value: unknown
  onChange(value: unknown): void
}

export function Setting({ field, section }: { field: Field; section?: string }) {
  const id = useId()
  const { settings, values, issues, changes, set } = useForm()
  const key = section ? `${section}.${field.key}` : field.key
  const [value, fallback, issue] = [values[key], settings.defaults[key], issues[key]]
  const wiring = { id, 'aria-describedby': `${id}meaning ${id}issue`, 'aria-invalid': Boolean(issue) }
  const usual = Array.isArray(fallback) && fallback.length > 0 ? counted(fallback.length, 'entry', 'entries', '项') : spelledOut(key, fallback)
  return (
    <div className="bs-setting" data-setting={key} data-type={field.type} data-changed={key in changes}>
      <div>
        <label htmlFor={id}>{labelOf(key)}</label>
        <code>{key}</code>
        <div id={`${id}meaning`}>
          <p className="bs-note">{field.meaning[language()]}</p>
          <p className="bs-hint">
            {[say(`Default: ${usual}`, `默认：${usual}`), rangeOf(field)].filter(Boolean).join(' · ')}
            {!same(value, fallback) && (
              <button type="button" className="bs-link" onClick={() => (set({ [key]: fallback }), document.getElementById(id)?.focus())}>
                {say('Reset', '恢复默认')}
              </button>
            )}
          </p>
        </div>
      </div>
      <Control field={field} wiring={wiring} value={value} onChange={next => set({ [key]: next })} />
      {issue && <p id={`${id}issue`} className="bs-error" role="alert">{issue}</p>}
    </div>
  )
}

function rangeOf(field: Field): string | undefined {
  if (field.type === 'texts') return say('One per line', '每行一项')
  if (field.type === 'names') return say('One per line, or with commas', '每行一项，或用逗号分隔')
  if (field.type !== 'whole') return undefined
  const min = number(field.min)
  const range = field.max === null ? say(`${min} or more`, `${min} 及以上`) : `${min}–${number(field.max)}`
  return say(`Range: ${range}`, `范围：${range}`)
}

function Control({ field, ...props }: ControlProps & { field: Field }) {
  const { wiring, value, onChange } = props
  switch (field.type) {
    case 'switch':
      return <Switch {...wiring} checked={Boolean(value)} onChange={event => onChange(event.target.checked)} />
    case 'choice':
      return (
        <Select {...wiring} value={String(value)} onChange={event => onChange(event.target.value)}>
          {field.options.map(option => <option key={option} value={option}>{choiceName(option)}</option>)}
        </Select>
      )
    case 'route':
      return <ModelChoice {...props} />
    case 'whole':
    case 'limit':
      return <Typed type="whole" {...props} />
    case 'text':
    case 'texts':
    case 'names':
      return <Typed type={field.type} {...props} />
    default:
      return null
  }
}

/** From what was typed to a setting's value. What is no number is sent as it is, for the host to name. */
const READERS = {
  whole(text: string): unknown {
    const digits = text.normalize('NFKC').trim().replace(/,(?=\d{3}\b)/g, '')
    return /^-?\d+(\.\d+)?$/.test(digits) ? Number(digits) : text
  },
  text: (text: string): unknown => (text.trim() ? text : null),
  texts: (text: string): unknown => text.split('\n').map(line => line.trim()).filter(Boolean),
  names: (text: string): unknown => text.split(/[\s,，、;；]/).filter(Boolean),
}

/** Shows the user's own typing for as long as that reads as the value. */
function Typed({ type, wiring, value, onChange }: ControlProps & { type: keyof typeof READERS }) {
  const [typed, setTyped] = useState<string>()
  const read = READERS[type]
  const text = typed !== undefined && same(read(typed), value) ? typed : [value ?? ''].flat().join('\n')
  const props = {
    ...wiring,
    className: 'bs-input',
    value: text,
    spellCheck: false,
    onChange({ target }: { target: { value: string } }) {
      setTyped(target.value)
      onChange(read(target.value))
    },
  }
  return type === 'whole' ? <input inputMode="numeric" autoComplete="off" {...props} /> : <textarea rows={type === 'text' ? 2 : 3} {...props} />
}

function ModelChoice({ wiring, value, onChange }: ControlProps) {
  const providers = useProviders()
  const route = value as Route | null
  return (
    <Select {...wiring} value={JSON.stringify(route)} onChange={event => onChange(JSON.parse(event.target.value))}>
      <option value="null">{spelledOut('judge.model', null)}</option>
      {route && !isListed(route, providers) && <option value={JSON.stringify(route)}>{spelledOut('judge.model', route, providers)}</option>}
      {providers?.map(({ id: provider, name, models }) => (
        <optgroup key={provider} label={name}>
          {models.map(({ id: model, name }) => <option key={model} value={JSON.stringify({ provider, model })}>{name}</option>)}
        </optgroup>
      ))}
    </Select>
  )
}
