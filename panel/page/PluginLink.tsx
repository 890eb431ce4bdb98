/** The way in from Backstop's own entry on dsh's Plugins page. */
import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { host, NAME, say } from '../host.ts'
import { Icon } from '../ui/Icon.tsx'

export function PluginLink() {
  return (
    <div className="bs bs-toolbar">
      <p className="bs-note">{say('What Backstop did, and all its settings, are on its own page.', 'Backstop 的干预记录和全部设置都在它自己的页面里。')}</p>
      <Button variant="outline" size="sm" icon={<Icon name="backstop" size={14} />} onClick={() => host.get('layout')?.selectPanel(NAME)}>
        {say('Open Backstop', '打开 Backstop')}
      </Button>
    </div>
  )
}
