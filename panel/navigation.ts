/** Going from a decision to its conversation. */
import { host } from './host.ts'

/** How long a conversation may take to load, and how often to look. */
const LOAD_MS = 3000
const LOOK_MS = 100

let looking: number | undefined

export function openConversation(session: string, turn?: number): void {
  for (const dialog of document.querySelectorAll<HTMLDialogElement>('dialog.bs')) dialog.close()
  const workspace = host.get('uiWorkspace')
  if (workspace?.openSession) workspace.openSession(session)
  else host.get('sessions')?.open?.(session)

  const deadline = Date.now() + LOAD_MS
  clearInterval(looking)
  looking = setInterval(() => (showTurn(turn) || Date.now() > deadline) && clearInterval(looking), LOOK_MS)
}

/**
 * dsh has no call for this, so it goes by the marks in its page. Where they differ, or the
 * turn is too old to be loaded, the conversation stays where dsh opened it.
 */
function showTurn(turn: number | undefined): boolean {
  const ourTab = [...document.querySelectorAll('[role=tab][aria-selected=true]')].find(tab => tab.textContent === 'Backstop')
  ourTab?.parentElement?.querySelector<HTMLElement>('[role=tab]')?.click()
  const row = document.querySelector(`[data-chat-turn="${turn}"]`) ?? firstRowByTail(turn)
  row?.scrollIntoView({ block: 'start' })
  return Boolean(row)
}

/** On rc.8 only the last row of a turn has its number. */
function firstRowByTail(turn: number | undefined): Element | null | undefined {
  let row = document.querySelector(`[data-turn-tail="${turn}"]`)?.closest('[data-chat-flow-kind]')
  while (row?.previousElementSibling && !row.previousElementSibling.querySelector('[data-turn-tail]')) row = row.previousElementSibling
  return row
}
