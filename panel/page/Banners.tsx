/** What the user must know before anything else on the page. */
import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import type { Refusal } from '../api.ts'
import { capitalised } from '../format.ts'
import { language, say } from '../host.ts'
import { notice } from '../notice.ts'
import { useForm } from '../settings/form.ts'
import { useStore } from '../store.ts'
import { Banner } from '../ui/controls.tsx'
import { once } from '../ui/once.ts'

export function Unavailable({ error }: { error: Refusal }) {
  const title =
    error.kind === 'addon'
      ? say('Backstop did not load, so no guard is running', 'Backstop 未能加载，所有防护均未运行')
      : say('Cannot reach Backstop. Trying again…', '无法连接 Backstop，正在重试…')
  return (
    <Banner tone="error" title={title}>
      {error.kind === 'addon' && <p>{say('Reinstall the plugin, then restart dsh.', '请重新安装插件，然后重启 dsh。')}</p>}
      {error.kind !== 'unreachable' && (language() === 'en' ? <p>{error.message}</p> : <details><summary>技术细节</summary>{error.message}</details>)}
    </Banner>
  )
}

export function Banners() {
  const form = useForm()
  const { file, fileIssues, consequence, config, faults } = form.settings
  const news = useStore(notice)
  return (
    <>
      {config.issues.length > 0 && (
        <Banner
          tone="error"
          title={say(`The config in cordis.patch.yml has an error. Backstop is ${config.consequence}`, `cordis.patch.yml 中的配置有误，${config.consequence}`)}
        >
          {config.issues.map((issue, index) => <p key={index}>{issue}</p>)}
        </Banner>
      )}
      {fileIssues.length > 0 && (
        <Banner
          tone="error"
          title={say(`The settings file has an error. Backstop is ${consequence}`, `设置文件有误，${consequence}`)}
          actions={
            <Button variant="outline" size="sm" aria-disabled={form.isSaving} onClick={form.replaceBroken}>
              {say('Back it up and replace it with the settings shown here', '备份该文件，并用本页的设置替换')}
            </Button>
          }
        >
          <p><code>{file}</code></p>
          {fileIssues.map((issue, index) => <FileIssue key={issue + index} index={index} />)}
        </Banner>
      )}
      {faults.map(fault => <Banner key={fault} tone="warn" title={capitalised(fault)} />)}
      {news && (
        <Banner
          tone={news.tone}
          title={news.title}
          actions={<Button variant="outline" size="sm" onClick={() => notice.set(undefined)}>{say('OK', '知道了')}</Button>}
        >
          <div className="bs-notice">{typeof news.detail === 'string' ? <p>{news.detail}</p> : news.detail}</div>
        </Banner>
      )}
    </>
  )
}

function FileIssue({ index }: { index: number }) {
  const { settings, isSaving, mend } = useForm()
  const offer = settings.mends[index]
  // After the first click of two, another issue has this place.
  const button = (takesGuess: boolean, label: string) => (
    <Button variant="outline" size="sm" aria-disabled={isSaving} onClick={once(() => mend({ issue: index, takesGuess }))}>{label}</Button>
  )
  return (
    <div className="bs-issue">
      <p>{settings.fileIssues[index]}</p>
      {offer?.guess && button(true, say(`Use ${offer.guess}`, `改为 ${offer.guess}`))}
      {offer && button(false, say('Remove it', '删除此项'))}
    </div>
  )
}
