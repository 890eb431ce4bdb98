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

export interface Host {
  effect(setUp: () => Dispose): unknown
  get(name: 'sessions'): { open?(id: string): void; list?: { getSnapshot(): { byId?: Record<string, { displayTitle?: string }> } } } | undefined
  /** From dsh 0.2. */
  get(name: 'uiWorkspace'): { openSession?(id: string): void } | undefined
  slots: {
    inject(name: string, setUp: () => Dispose): unknown
    register<Props>(options: SlotOptions, component: ComponentType<Props>): Dispose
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

export const listed = (session: string) => host.get('sessions')?.list?.getSnapshot().byId?.[session]

/** A conversation that this dsh does not list, such as a deleted one, goes by the end of its id. */
export const titleOf = (session: string): string => listed(session)?.displayTitle ?? `#${session.slice(-8)}`
