/** Two versions of some settings, side by side. */
import type { Values } from '../generated.ts'
import { say } from '../host.ts'
import { modeName } from '../decisions/words.ts'
import { differing, modeIn, modeOwnerOf, shownKeys } from './changes.ts'
import { useProviders } from './models.ts'
import { fullLabelOf, spelledOut } from './words.ts'

interface Props {
  headings: [before: string, after: string]
  before: Values
  changes: Values
  /** Further settings to show, which `changes` leaves alone. */
  others?: Values
}

export function Comparison({ headings, before, changes, others }: Props) {
  const providers = useProviders()
  const cell = (key: string, values: Values) => {
    const guard = modeOwnerOf(key)
    return guard ? modeName(modeIn(values, guard)) : spelledOut(key, values[key], providers)
  }
  return (
    <table className="bs-versions">
      <thead>
        <tr>{[say('Setting', '设置项'), ...headings].map(heading => <th key={heading}>{heading}</th>)}</tr>
      </thead>
      <tbody>
        {shownKeys({ ...changes, ...others }).map(key => (
          <tr key={key}>
            <th scope="row">{fullLabelOf(key)}</th>
            <td>{cell(key, before)}</td>
            <td>{key in changes ? cell(key, changes) : '—'}</td>
          </tr>
        ))}
      </tbody>
    </table>
  )
}

/** What putting `values` into a form that holds `before` changes, if anything. */
export function preview(before: Values, values: Values) {
  const changes = differing(values, before)
  const headings: Props['headings'] = [say('Before', '修改前'), say('After', '修改后')]
  return Object.keys(changes).length > 0 ? <Comparison headings={headings} before={before} changes={changes} /> : undefined
}
