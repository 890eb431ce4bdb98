/** The models that this dsh has. */
import { useEffect, useState } from 'react'
import { call, type Provider } from '../api.ts'
import type { Route } from '../generated.ts'

/** `undefined` until dsh has answered. */
export function useProviders(): Provider[] | undefined {
  const [providers, setProviders] = useState<Provider[]>()
  useEffect(() => void call('models', {}).then(({ value }) => setProviders(value)), [])
  return providers
}

export const isListed = (route: Route, providers: Provider[] = []): boolean =>
  providers.some(({ id, models }) => id === route.provider && models.some(model => model.id === route.model))

/** A provider that lists no model may still serve any. */
export const isLacking = (route: Route, providers?: Provider[]): boolean =>
  providers !== undefined && !isListed(route, providers) && !providers.some(({ id, models }) => id === route.provider && models.length === 0)
