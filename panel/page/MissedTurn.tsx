/** Says why "Open the conversation" did not reach its turn. By then the page that had the button is gone. */
import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { say } from '../host.ts'
import { missedTurn } from '../navigation.ts'
import { useStore } from '../store.ts'
import { Banner } from '../ui/controls.tsx'

export function MissedTurn() {
  const reason = useStore(missedTurn)
  if (!reason) return null
  const dismiss = <Button variant="outline" size="sm" onClick={() => missedTurn.set(undefined)}>{say('OK', '知道了')}</Button>
  return (
    <div className="bs bs-floating" data-window-drag-exclude="">
      <Banner tone="warn" title={reason} actions={dismiss} />
    </div>
  )
}
