/** Import and export of settings. An import fills the form; the user still saves it. */
import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useRef } from 'react'
import { call } from '../api.ts'
import { download } from '../download.ts'
import { MAX_TEXT_BYTES, type Values } from '../generated.ts'
import { say } from '../host.ts'
import { exportFailed, notice } from '../notice.ts'
import { importedValues } from '../settings/changes.ts'
import { preview } from '../settings/Comparison.tsx'
import { useForm } from '../settings/form.ts'
import { Icon, type IconName } from '../ui/Icon.tsx'

/** One byte past the host's limit, so that it refuses a huge file without being sent all of it. */
const SENT_BYTES = MAX_TEXT_BYTES + 1

export async function exportSettings(changes: Values): Promise<void> {
  const { value, error } = await call('exportSettings', { changes })
  if (error) exportFailed(error)
  else download('backstop-settings.json', [value])
}

export function Transfer() {
  const form = useForm()
  const picker = useRef<HTMLInputElement>(null)

  const importFile = async (file: File) => {
    const refuse = (detail: string) => notice.set({ tone: 'error', title: say(`${file.name} was not imported`, `未能导入 ${file.name}`), detail })
    const buffer = await file.slice(0, SENT_BYTES).arrayBuffer().catch(() => refuse(say('The browser cannot read it.', '浏览器无法读取该文件。')))
    if (!buffer) return
    const base64 = btoa(Array.from(new Uint8Array(buffer), byte => String.fromCharCode(byte)).join(''))
    const { value, error } = await call('importSettings', { base64 })
    if (error) return refuse(error.message)
    const name = value.fromQualityGuard ? 'dsh-quality-guard' : file.name
    const values = importedValues(value, form.settings)
    const changes = preview(form.values, values)
    if (!form.overwrite(values)) return
    notice.set({
      tone: 'info',
      title: changes
        ? say(`Imported from ${name}. Look the changes over, then save.`, `已从 ${name} 导入，请检查后保存。`)
        : say(`The settings from ${name} are the same as yours.`, `${name} 中的设置与当前设置相同。`),
      detail: (
        <>
          {value.skipped.length > 0 && <p>{say('Left out:', '以下内容已略过：')}</p>}
          <ul className="bs-bullets">{value.skipped.map((line, index) => <li key={index}>{line}</li>)}</ul>
          {changes}
        </>
      ),
    })
  }

  const button = (icon: IconName, label: string, onClick: () => void) => (
    <Button size="sm" icon={<Icon name={icon} size={14} />} title={label} onClick={onClick}>
      <span className="bs-wide-only">{label}</span>
    </Button>
  )

  return (
    <>
      <input
        ref={picker}
        type="file"
        accept=".json,.jsonc,.bak"
        hidden
        onChange={({ target }) => {
          if (target.files?.[0]) void importFile(target.files[0])
          target.value = ''
        }}
      />
      {button('upload', say('Import settings', '导入设置'), () => picker.current?.click())}
      {button('download', say('Export settings', '导出设置'), () => exportSettings(form.changes))}
    </>
  )
}
