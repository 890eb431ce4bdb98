/** The panel's place in dsh's web UI. A throw from here would take down all of that UI. */
import type { ComponentType } from 'react'
import { CommandAnswer, lastAnswer } from './conversation/CommandAnswer.tsx'
import { AboveMessageBox, Header, InMessageBox } from './conversation/Header.tsx'
import { ReplyScore } from './conversation/ReplyScore.tsx'
import { Timeline } from './conversation/Timeline.tsx'
import { TurnLine } from './conversation/TurnLine.tsx'
import { connect, host, NAME, type Host, type SlotOptions } from './host.ts'
import { MissedTurn } from './page/MissedTurn.tsx'
import { Page } from './page/Page.tsx'
import { PluginLink } from './page/PluginLink.tsx'
import { hasNativePage, PageDialog, SidebarButton, SidebarIcon } from './page/Sidebar.tsx'
import base from './styles/base.css'
import conversation from './styles/conversation.css'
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
      const textContent = [base, page, overview, decisions, conversation, scan, settings].join('')
      const style = document.head.appendChild(Object.assign(document.createElement('style'), { textContent }))
      return () => style.remove()
    })

    fill({ name: 'sidebar.footer.action' }, SidebarButton)
    fill({ name: 'shell.overlay' }, PageDialog)
    fill({ name: 'shell.overlay', id: `${NAME}-missed-turn` }, MissedTurn)
    fill({ name: 'conversation.view' }, Timeline)
    fill({ name: 'conversation.session.header.actions' }, Header)
    fill({ name: 'conversation.input.left' }, InMessageBox)
    fill({ name: 'conversation.input.dock' }, AboveMessageBox)
    fill({ name: 'conversation.chat.assistant-actions' }, ReplyScore)
    fill({ name: 'conversation.chat.turnTail' }, TurnLine)
    fill({ name: 'conversation.chat.commandview', key: 'backstop' }, CommandAnswer)
    host.on('command/executed', (session, name, outcome) => name === 'backstop' && lastAnswer.set({ session, outcome }))

    // dsh 0.2 has pages of its own kind, which take the place of the button and its dialog.
    fill({ name: 'main', key: NAME }, Page)
    fill({ name: 'sidebar.panellist' }, SidebarIcon)
    fill({ name: 'plugins.bundle.config', key: NAME }, PluginLink)
    host.slots.inject('sidebar.panellist', () => {
      hasNativePage.set(true)
      return () => hasNativePage.set(false)
    })
  })
}

/** A slot that this dsh lacks is never set up. Nor is a chain, such as the end of a turn on 0.1, in which ours would displace dsh's own. */
function fill<Props extends object>(slot: SlotOptions, Content: ComponentType<Props>): void {
  const options = { id: NAME, order: 40, label: () => 'Backstop', locale: NAME, ...slot }
  const Filling = (props: Props & { sessionId?: string }) => (
    <Boundary key={props.sessionId}>
      <Content {...props} />
    </Boundary>
  )
  const register = () => (host.slots.spec?.(slot.name)?.kind === 'chain' ? undefined : host.slots.register(options, Filling))
  host.slots.inject(slot.name, () => attempt(register) ?? (() => {}))
}

function attempt<Value>(work: () => Value): Value | undefined {
  try {
    return work()
  } catch (error) {
    console.error(`${NAME}: part of the panel did not start`, error)
    return undefined
  }
}
