/** The banner that says how the user's last action went. */
import type { ReactNode } from 'react'
import { outage, type Refusal } from './api.ts'
import { say } from './host.ts'
import { Store } from './store.ts'

export const notice = new Store<{ tone: 'error' | 'info'; title: string; detail?: ReactNode } | undefined>(undefined)

let lastOutage: Refusal | undefined

// A notice that dsh does not answer goes once it does.
outage.subscribe(() => {
  const { title, detail } = notice.value ?? {}
  if (!outage.value && lastOutage && [title, detail].includes(lastOutage.message)) notice.set(undefined)
  lastOutage = outage.value
})

export const exportFailed = ({ message }: Refusal): void =>
  notice.set({ tone: 'error', title: say('Nothing was exported', '未能导出'), detail: message })
