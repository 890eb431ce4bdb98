/** What dsh's page knows of its conversations. */
import { host } from './host.ts'

export const listed = (session: string) => host.get('sessions')?.list?.getSnapshot().byId?.[session]

export const isArchived = (session: string): boolean => host.get('workspaces')?.list?.getSnapshot().archivedSessionIds?.includes(session) ?? false

/** Only a conversation that is open has one. */
export const handleOf = (session: string) => host.get('sessions')?.binding?.(session)?.session

/** A subagent goes by the label that its parent gave it. The end of the id tells apart those that have no title here, as headless runs may not. */
export function titleOf(session: string): string {
  const summary = listed(session)
  return summary?.projectionValues?.subagent?.label ?? summary?.title ?? `#${session.slice(-8)} ${summary?.displayTitle ?? ''}`.trimEnd()
}
