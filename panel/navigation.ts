/** Going from a decision to its turn in the chat. dsh has no call for that, so this goes by the marks in its page. */
import { shownHeaders } from './conversation/layout.ts'
import { host, say } from './host.ts'
import { handleOf, isArchived, listed } from './sessions.ts'
import { Store } from './store.ts'

/** How long a conversation, or one more page of it, may take to load. */
const LOAD_MS = 10_000
const LOOK_MS = 100

/** Why the last way to a turn ended short of it. */
export const missedTurn = new Store<string | undefined>(undefined)

let latest: AbortController | undefined

/** Why dsh would not open a conversation. */
export function whyClosed(session: string): string | undefined {
  if (isArchived(session)) return say('The conversation is archived, so dsh does not open it.', '该对话已归档，dsh 无法打开它。')
  if (!listed(session)) return say('dsh does not list this conversation, so it cannot be opened here.', 'dsh 的列表中没有这个对话，因此无法在这里打开。')
  return undefined
}

export async function openConversation(session: string, turn?: number): Promise<void> {
  latest?.abort()
  const { signal } = (latest = new AbortController())
  missedTurn.set(undefined)
  for (const dialog of document.querySelectorAll<HTMLDialogElement>('dialog.bs')) dialog.close()
  const fault = await reach(session, turn, signal).catch(() => didNotOpen())
  if (!signal.aborted) missedTurn.set(fault)
}

const didNotOpen = () => say('dsh did not open the conversation.', 'dsh 未能打开该对话。')

/** Gives the reason if it does not get there. */
async function reach(session: string, turn: number | undefined, signal: AbortSignal): Promise<string | undefined> {
  const workspace = host.get('uiWorkspace')
  if (workspace?.openSession) workspace.openSession(session)
  else host.get('sessions')?.open?.(session)

  const isShown = () => shownHeaders.value.includes(session)
  const state = () => handleOf(session)?.getSnapshot()
  if (!(await soon(isShown, signal))) return didNotOpen()
  await soon(showChat, signal)
  if (turn === undefined) return undefined

  // A turn that has the chat's first row may begin on an earlier page.
  const isLoaded = (row = firstRow(session, turn)) => row && row !== document.querySelector(ANY_ROW)
  while (!isLoaded() && state()?.hasMore) {
    const top = document.querySelector(ANY_ROW)
    void handleOf(session)?.loadOlder()
    if (!(await soon(() => !isShown() || document.querySelector(ANY_ROW) !== top || !state()?.hasMore, signal))) break
    // The user has gone elsewhere.
    if (!isShown()) return undefined
  }
  if (await soon(staysInView(() => firstRow(session, turn)), signal, firstRow(session, turn) ? LOAD_MS : 5 * LOOK_MS)) return undefined
  return say(`The conversation is open, but its chat does not show turn ${turn}.`, `对话已打开，但其中没有显示第 ${turn} 回合。`)
}

/** Whether `probe` comes true in time. */
async function soon(probe: () => unknown, signal: AbortSignal, ms = LOAD_MS): Promise<boolean> {
  for (let looks = ms / LOOK_MS; looks > 0; looks--) {
    await new Promise(resolve => setTimeout(resolve, LOOK_MS))
    signal.throwIfAborted()
    if (probe()) return true
  }
  return false
}

/** Chooses the chat, which is the first of the tabs that ours is among. True once it is drawn. */
function showChat(): boolean {
  const ours = [...document.querySelectorAll('[role=tab]')].find(tab => tab.textContent === 'Backstop')
  const chat = ours?.parentElement?.querySelector<HTMLElement>('[role=tab]')
  if (chat?.ariaSelected === 'false') chat.click()
  return document.querySelector(ANY_ROW) !== null
}

const ANY_ROW = '[data-chat-flow-key], [data-chat-turn]'

/** dsh 0.2 marks each row with its turn. 0.1 marks it with a key, and lists the keys of each turn. */
function firstRow(session: string, turn: number): Element | undefined {
  const keys = handleOf(session)?.getSnapshot().chat?.locations.getTurn(turn) ?? []
  const rows = [...document.querySelectorAll<HTMLElement>(ANY_ROW)]
  return rows.find(row => (row.dataset.chatTurn === String(turn) || keys.includes(row.dataset.chatFlowKey ?? '')) && row.offsetHeight > 0)
}

/** A probe that scrolls to a row until it stays there: while a chat settles, dsh moves it to its end or to where it was. */
function staysInView(find: () => Element | undefined): () => boolean {
  let [lastTop, stills] = [NaN, 0]
  return () => {
    const row = find()
    stills = row?.getBoundingClientRect().top === lastTop ? stills + 1 : 0
    row?.scrollIntoView({ block: 'start' })
    lastTop = row?.getBoundingClientRect().top ?? NaN
    return stills > 1
  }
}
