/** The banner that says how the user's last action went. */
import type { ReactNode } from 'react'
import type { Refusal } from './api.ts'
import { say } from './host.ts'
import { Store } from './store.ts'

export const notice = new Store<{ tone: 'error' | 'info'; title: string; detail?: ReactNode } | undefined>(undefined)

export const exportFailed = ({ message }: Refusal): void =>
  notice.set({ tone: 'error', title: say('Nothing was exported', '未能导出'), detail: message })
