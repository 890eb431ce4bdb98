/** The endpoints of `src/panel/`, and how to reach them. */
import type * as Generated from './generated.ts'
import { host, language, NAME, say } from './host.ts'
import { Store, useStore } from './store.ts'

export interface Provider { id: string; name: string; models: { id: string; name: string }[] }

/** `plugin/panel.js` answers `models` itself. */
type Endpoints = Generated.Endpoints & { models: [input: object, output: Provider[]] }

/** The shim refuses when the addon did not load, and the page when it gets no answer. */
export type Refusal = Generated.Refusal | { kind: 'addon' | 'unreachable'; message: string; issues?: undefined }

export type Result<Value> = { value: Value; error?: undefined } | { value?: undefined; error: Refusal }

/** That of dsh 0.1.5 and later, then that of earlier ones. The first to answer is kept. */
let routes: [channel: string, endpoint: string][] = [['/api', `${NAME}/call`], [`/${NAME}`, 'call']]

/** What the last request was refused with, if it got no answer. */
export const outage = new Store<Refusal | undefined>(undefined)

/** `refusal`, unless it says that dsh does not answer and dsh has answered since. */
export function useCurrent(refusal: Refusal | undefined): Refusal | undefined {
  const present = useStore(outage)
  return refusal?.kind === 'unreachable' && refusal !== present ? undefined : refusal
}

/** Never rejects. */
export async function call<Name extends keyof Endpoints>(
  endpoint: Name,
  input: Endpoints[Name][0],
  signal?: AbortSignal,
): Promise<Result<Endpoints[Name][1]>> {
  for (const route of routes) {
    try {
      const { value } = await host.connection.rpc.call(...route, { endpoint, language: language(), input }, signal)
      if (!value) continue
      routes = [route]
      if (outage.value) outage.set(undefined)
      return value as Result<Endpoints[Name][1]>
    } catch {
      // The browser's own words, such as "Failed to fetch", are in English and name no cause.
    }
  }
  const message = say('dsh does not answer. Check that it is still running.', 'dsh 没有响应，请检查它是否仍在运行。')
  const error = outage.value ?? { kind: 'unreachable', message }
  if (!signal?.aborted) outage.set(error)
  return { error }
}
