/** Short polls, while the tab is visible. Long ones would use up the browser's six connections. */
import { useEffect, useState } from 'react'
import { call, useCurrent, type Refusal, type Result } from './api.ts'
import type { Endpoints, Polled } from './generated.ts'
import { language } from './host.ts'
import { Store } from './store.ts'

const LIVE_MS = 1500

/** Endpoints that take a cursor, and give their data only when it has changed. */
type PolledName = { [Name in keyof Endpoints]: Endpoints[Name][1] extends Polled<unknown> ? Name : never }[keyof Endpoints]
type DataOf<Name extends PolledName> = NonNullable<Endpoints[Name][1]['data']>

export interface Poll<Data> {
  data?: Data
  /** Older records are still being read. */
  partial?: boolean
  error?: Refusal
}

/** One request, repeated for as long as any component wants it. */
class Poller extends Store<Poll<unknown>> {
  #cursor?: string
  #timer?: number
  #round = 0

  constructor(readonly endpoint: PolledName, readonly input: object, readonly everyMs: number) {
    super({})
  }

  async ask(): Promise<void> {
    const round = this.stop()
    const { value, error } = await call(this.endpoint, { ...this.input, cursor: this.#cursor })
    if (round !== this.#round) return
    this.#cursor = value?.cursor ?? this.#cursor
    if (value?.data || error?.message !== this.value.error?.message) {
      this.set({ data: value?.data ?? this.value.data, partial: value?.partial, error })
    }
    this.#wait(value?.partial ? 0 : this.everyMs)
  }

  /** An answer that is still on its way is dropped. */
  stop(): number {
    clearTimeout(this.#timer)
    return ++this.#round
  }

  #wait(ms: number): void {
    this.#timer = setTimeout(() => (document.hidden ? this.#wait(LIVE_MS) : void this.ask()), ms)
  }
}

const pollers = new Map<string, Poller>()

/** Components that ask the same share one poll. When `input` changes, the old data stays until the new arrives. */
export function usePoll<Name extends PolledName>(endpoint: Name, input: Endpoints[Name][0], everyMs = LIVE_MS): Poll<DataOf<Name>> {
  const key = JSON.stringify([endpoint, input, everyMs, language()])
  const [poll, setPoll] = useState<Poll<unknown>>({})
  useEffect(() => {
    const poller = pollers.get(key) ?? new Poller(endpoint, input, everyMs)
    if (pollers.has(key)) setPoll(poller.value)
    else void poller.ask()
    pollers.set(key, poller)
    const unsubscribe = poller.subscribe(() => setPoll(poller.value))
    return () => {
      unsubscribe()
      if (poller.listeners.size > 0) return
      poller.stop()
      pollers.delete(key)
    }
  }, [key])
  return poll as Poll<DataOf<Name>>
}

/** Asks again now, after a change of our own. */
export async function refresh(endpoint: PolledName): Promise<void> {
  await Promise.all([...pollers.values()].filter(poller => poller.endpoint === endpoint).map(poller => poller.ask()))
}

/** Asks once, and again when `input` or `version` changes, or when dsh is back. The old answer stays until the new arrives. */
export function useAnswer<Name extends keyof Endpoints>(endpoint: Name, input: Endpoints[Name][0], version?: unknown) {
  const [answer, setAnswer] = useState<Result<Endpoints[Name][1]>>()
  const isOutdated = useCurrent(answer?.error) !== answer?.error
  useEffect(() => {
    const stale = new AbortController()
    void call(endpoint, input).then(result => stale.signal.aborted || setAnswer(result))
    return () => stale.abort()
  }, [JSON.stringify([endpoint, input, version, language()]), isOutdated])
  return answer
}
