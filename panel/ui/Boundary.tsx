import { Component, type ReactNode } from 'react'
import { say } from '../host.ts'

/** Keeps a fault in one part of the panel from emptying the rest. */
export class Boundary extends Component<{ children: ReactNode }, { failed: boolean }> {
  override state = { failed: false }

  static getDerivedStateFromError(): { failed: boolean } {
    return { failed: true }
  }

  override render(): ReactNode {
    if (!this.state.failed) return this.props.children
    return (
      <button type="button" className="bs bs-link" onClick={() => this.setState({ failed: false })}>
        {say('Backstop could not show this. Try again', 'Backstop 无法显示此内容，点击重试')}
      </button>
    )
  }
}
