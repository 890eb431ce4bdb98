/** A card for each guard, built from the host's table of settings. */
import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { GuardLabel } from '../decisions/Rows.tsx'
import { guardName, modeName } from '../decisions/words.ts'
import { GUARDS, MODES, type Guard } from '../generated.ts'
import { say } from '../host.ts'
import { notice } from '../notice.ts'
import { Banner, Card, Segments } from '../ui/controls.tsx'
import { modeIn } from './changes.ts'
import { preview } from './Comparison.tsx'
import { sectionOf, useForm } from './form.ts'
import { SavesOnEnter } from './SavesOnEnter.tsx'
import { Setting } from './Setting.tsx'
import { labelOf } from './words.ts'

/** The mode stands for the first two, and the criteria have a part of their own. */
const SHOWN_ELSEWHERE = ['enabled', 'dryRun', 'criteria', 'exceptions', 'builtInExceptions']

export function Guards() {
  const { settings, values } = useForm()
  const general = settings.fields.filter(({ type }) => type !== 'section' && type !== 'path')
  const limits = sectionOf(settings, 'limits')
  return (
    <SavesOnEnter className="bs-stack">
      <div className="bs-lead">
        <p className="bs-note">
          {say('In a dry run a guard decides and records, and changes nothing.', '试运行时，防护只判断并记录，不做任何干预。')}
        </p>
        <ResetAll />
      </div>
      {!values.enabled && <Banner tone="warn" title={say('Backstop is turned off under General, so no guard runs', '“通用”中的总开关已关闭，所有防护都不会运行')} />}
      {GUARDS.map(guard => <GuardCard key={guard} guard={guard} />)}
      <Card setting="limits" title={labelOf('limits')} note={limits.meaning}>
        {limits.fields.map(field => <Setting key={field.key} field={field} section="limits" />)}
      </Card>
      <Card title={say('General', '通用')} note={say('File paths are set in cordis.patch.yml.', '文件路径在 cordis.patch.yml 中设置。')}>
        {general.map(field => <Setting key={field.key} field={field} />)}
      </Card>
    </SavesOnEnter>
  )
}

function ResetAll() {
  const { settings, values, overwrite } = useForm()
  const detail = preview(values, settings.defaults)
  const title = say('Everything is at its default. Look the changes over, then save.', '已全部恢复默认，请检查后保存。')
  return (
    <Button variant="outline" size="sm" disabled={!detail} onClick={() => overwrite(settings.defaults) && notice.set({ tone: 'info', title, detail })}>
      {say('Reset all', '全部恢复默认')}
    </Button>
  )
}

function GuardCard({ guard }: { guard: Guard }) {
  const { settings, values, set } = useForm()
  const { meaning, fields } = sectionOf(settings, guard)
  const [enabled, dryRun] = [`${guard}.enabled`, `${guard}.dryRun`]
  const usual = modeName(modeIn(settings.defaults, guard))
  return (
    <Card
      setting={guard}
      title={<GuardLabel guard={guard} />}
      note={<>{meaning} <span className="bs-hint">{say(`Default: ${usual}`, `默认：${usual}`)}</span></>}
      actions={
        <Segments
          label={guardName(guard)}
          value={modeIn(values, guard)}
          options={MODES.map(mode => [mode, modeName(mode)])}
          onChange={mode => set({ [enabled]: mode !== 'off', [dryRun]: mode === 'off' ? settings.values[dryRun] : mode === 'dry-run' })}
        />
      }
    >
      {fields
        .filter(({ key, type }) => type !== 'path' && !SHOWN_ELSEWHERE.includes(key))
        .map(field => <Setting key={field.key} field={field} section={guard} />)}
    </Card>
  )
}
