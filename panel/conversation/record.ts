import { counted } from '../format.ts'
import { MAX_ROWS, type Feed, type Tally } from '../generated.ts'
import { usePoll, type Poll } from '../poll.ts'

/** One poll serves the tab, the header and every reply of a conversation. */
export const useRecord = (session: string): Poll<Feed> => usePoll('feed', { filter: { session }, limit: MAX_ROWS })

export function tallied({ enforced, dryRun }: Tally): string {
  const interventions = counted(enforced, 'intervention', 'interventions', '次干预')
  const findings = counted(dryRun, 'dry-run finding', 'dry-run findings', '次试运行发现')
  if (dryRun === 0) return interventions
  return enforced === 0 ? findings : `${interventions} · ${findings}`
}
