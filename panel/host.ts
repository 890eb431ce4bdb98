/** The parts of dsh's browser context that the panel uses, in every version. */
import type { ComponentType } from 'react'

type Dispose = () => void

export interface SlotOptions {
  name: string
  id?: string
  key?: string
  order?: number
  label?: () => string
  locale?: string
}

export interface CommandResult {
  kind: 'success' | 'error'
  text?: string
}

export interface Turn {
  turn: number
  start?: { time: number }
  end?: { time: number; data: { reason: { error?: { code?: string } } } }
}

/** The part of a chat that is loaded. */
export interface Chat {
  timeline?: { turnOrder: number[]; turns: Map<number, Turn> }
  locations: { getTurn(turn: number): string[] }
}

interface SessionState {
  hasMore: boolean
  /** Before dsh 0.2. */
  chat?: Chat
}

interface SessionHandle {
  getSnapshot(): SessionState
  loadOlder(): Promise<void>
  prompt(content: { type: 'text'; text: string }[], mode: 'queue'): Promise<{ ok: true } | { ok: false; error: { message: string } }>
  command(line: string): Promise<unknown>
}

interface SessionSummary {
  title?: string
  /** Without a title, the name of its folder. */
  displayTitle?: string
  origin?: string
  projectionValues?: { subagent?: { label?: string } | null }
}

/** What dsh gives to every slot inside a conversation. */
export interface SessionProps {
  sessionId: string
  useSession?<Value>(select: (state: SessionState) => Value): Value
  /** From dsh 0.2. */
  useChat?<Value>(select: (chat: Chat) => Value): Value
  useProjection?(name: 'goal'): { goal: { phase: string } } | null | undefined
}

interface Services {
  sessions: {
    /** Before dsh 0.2. */
    open?(id: string): void
    binding?(id: string): { session: SessionHandle } | undefined
    list?: { getSnapshot(): { byId?: Record<string, SessionSummary> } }
  }
  workspaces: { list?: { getSnapshot(): { archivedSessionIds?: string[] } } }
  /** From dsh 0.2. */
  uiWorkspace: { openSession?(id: string): void }
  layout: { selectPanel(id: string): void }
}

export interface Host {
  effect(setUp: () => Dispose): unknown
  on(event: 'command/executed', listener: (session: string, name: string, result: CommandResult) => void): unknown
  get<Name extends keyof Services>(name: Name): Services[Name] | undefined
  slots: {
    inject(name: string, setUp: () => Dispose): unknown
    register<Props>(options: SlotOptions, component: ComponentType<Props>): Dispose
    spec?(name: string): { kind: string } | undefined
  }
  locale: {
    register(namespace: string, dictionaries: Record<string, Record<string, string>>): Dispose
    bind(namespace: string): (key: string) => string
  }
  connection: {
    rpc: { call(channel: string, endpoint: string, payload: unknown, signal?: AbortSignal): Promise<{ value?: unknown }> }
  }
}

export const NAME = 'dsh-backstop'

export let host: Host

export function connect(context: Host): void {
  host = context
  host.effect(() => host.locale.register(NAME, { en: { language: 'en' }, zh: { language: 'zh' } }))
}

/** dsh renders a slot again when its language changes, so components need not subscribe. */
export const language = (): 'en' | 'zh' => (host.locale.bind(NAME)('language') === 'zh' ? 'zh' : 'en')

export const say = (en: string, zh: string): string => (language() === 'zh' ? zh : en)

export const pick = ([en, zh]: readonly [en: string, zh: string]): string => say(en, zh)
