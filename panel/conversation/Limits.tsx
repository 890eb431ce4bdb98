/** What the conversation and its subagents have used of the limits. */
import { capitalised, compact } from '../format.ts'
import { LIMIT_WORDS, type Use } from '../generated.ts'
import { pick, say } from '../host.ts'
import { usePoll } from '../poll.ts'

/** From this share on, a limit is shown as near. */
const NEAR = 0.8

const share = ({ used, max }: Use): number => (max > 0 ? used / max : 0)

const toneOf = (use: Use) => (share(use) >= NEAR ? 'warn' : 'none')

const usedOf = ({ used, estimated }: Use): string => (estimated ? '≈' : '') + compact(used)

const useUses = (session: string): Use[] => usePoll('control', { session }).data?.uses ?? []

/** The limit that is nearest, once any of it is used. */
export function NearestLimit({ session }: { session: string }) {
  const [use] = useUses(session).toSorted((a, b) => share(b) - share(a))
  if (!use || share(use) === 0) return null
  return <span className="bs-tag" data-tone={toneOf(use)}>{usedOf(use)}/{compact(use.max)} {pick(LIMIT_WORDS[use.limit])}</span>
}

export function Limits({ session }: { session: string }) {
  const uses = useUses(session)
  if (uses.length === 0) return null
  return (
    <>
      <h3>{say('Used since your last message', '自你上次发话以来的用量')}</h3>
      <ul className="bs-scores bs-limits">
        {uses.map(use => (
          <li key={use.limit} data-tone={toneOf(use)}>
            <span>{capitalised(pick(LIMIT_WORDS[use.limit]))}</span>
            {use.max > 0 ? <i><i style={{ width: `${Math.min(share(use), 1) * 100}%` }} /></i> : <span />}
            <b>{usedOf(use)}{use.max > 0 ? ` / ${compact(use.max)}` : say(', no limit', '，不限')}</b>
          </li>
        ))}
      </ul>
    </>
  )
}
