/** The panel's place in dsh's web UI. A throw from here would take down all of that UI. */
import type { ComponentType } from 'react'
import { BeforeHeader, Header } from './conversation/Header.tsx'
import { ReplyScore } from './conversation/ReplyScore.tsx'
import { Timeline } from './conversation/Timeline.tsx'
import { connect, host, NAME, type Host, type SlotOptions } from './host.ts'
import { Page } from './page/Page.tsx'
import { hasNativePage, PageDialog, SidebarButton, SidebarIcon } from './page/Sidebar.tsx'
import base from './styles/base.css'
import decisions from './styles/decisions.css'
import overview from './styles/overview.css'
import page from './styles/page.css'
import scan from './styles/scan.css'
import settings from './styles/settings.css'
import { Boundary } from './ui/Boundary.tsx'

export const inject = ['slots', 'locale', 'connection']

export function apply(context: Host): void {
  attempt(() => {
    connect(context)
    host.effect(() => {
      const textContent = [base, page, overview, decisions, scan, settings].join('')
      const style = document.head.appendChild(Object.assign(document.createElement('style'), { textContent }))
      return () => style.remove()
    })

    fill({ name: 'sidebar.footer.action' }, SidebarButton)
    fill({ name: 'shell.overlay' }, PageDialog)
    fill({ name: 'conversation.view' }, Timeline)
    fill({ name: 'conversation.session.header.actions' }, Header)
    fill({ name: 'conversation.input.left' }, BeforeHeader)
    fill({ name: 'conversation.chat.assistant-actions' }, ReplyScore)

    // dsh 0.2 has pages of its own kind, which take the place of the button and its dialog.
    fill({ name: 'main', key: NAME }, Page)
    fill({ name: 'sidebar.panellist' }, SidebarIcon)
    host.slots.inject('sidebar.panellist', () => {
      hasNativePage.set(true)
      return () => hasNativePage.set(false)
    })
  })
}

/** A slot that this dsh lacks is never set up. */
function fill<Props extends object>(slot: SlotOptions, Content: ComponentType<Props>): void {
  const options = { id: NAME, order: 40, label: () => 'Backstop', locale: NAME, ...slot }
  const Filling = (props: Props & { sessionId?: string }) => (
    <Boundary key={props.sessionId}>
      <Content {...props} />
    </Boundary>
  )
  host.slots.inject(slot.name, () => attempt(() => host.slots.register(options, Filling)) ?? (() => {}))
}

function attempt<Value>(work: () => Value): Value | undefined {
  try {
    return work()
  } catch (error) {
    console.error(`${NAME}: part of the panel did not start`, error)
    return undefined
  }
}
