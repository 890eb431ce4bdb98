import { useSyncExternalStore } from 'react'

/** A value that lives outside React, since the slots share no tree. */
export class Store<Value> {
  readonly listeners = new Set<() => void>()

  constructor(public value: Value) {}

  set(value: Value): void {
    this.value = value
    for (const listener of this.listeners) listener()
  }

  subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener)
    return () => void this.listeners.delete(listener)
  }
}

export const useStore = <Value>(store: Store<Value>): Value => useSyncExternalStore(store.subscribe, () => store.value)
