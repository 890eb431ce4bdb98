/** What stands in for a list of decisions until there is one. */
import { say } from '../host.ts'
import { Icon } from '../ui/Icon.tsx'

export function Empty() {
  return (
    <div className="bs-empty">
      <Icon name="backstop" size={24} />
      <h3>{say('Nothing has needed Backstop yet', '还没有需要 Backstop 出手的情况')}</h3>
      <p className="bs-note">
        {say(
          'Keep working as usual. When a guard steps in or the judge scores a reply, it shows here, with the evidence. Type /backstop in a conversation to see its state.',
          '照常使用即可。防护一旦干预，或评审为回复打了分，记录和证据就会出现在这里。在对话中输入 /backstop 可查看当前状态。',
        )}
      </p>
    </div>
  )
}
