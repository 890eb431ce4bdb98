/** A card for each guard, built from the host's table of settings. */
import { GuardLabel } from '../decisions/Rows.tsx'
import { guardName, modeName } from '../decisions/words.ts'
import { GUARDS, MODES, type Guard } from '../generated.ts'
import { say } from '../host.ts'
import { Banner, Card, Segments } from '../ui/controls.tsx'
import { modeIn, sectionOf, useForm } from './form.ts'
import { Setting } from './Setting.tsx'

/** The mode stands for the first two, and the criteria have a part of their own. */
const SHOWN_ELSEWHERE = ['enabled', 'dryRun', 'criteria', 'exceptions', 'builtInExceptions']

export function Guards() {
  const { settings, values } = useForm()
  const general = settings.fields.filter(({ type }) => type !== 'section' && type !== 'path')
  return (
    <>
      <p className="bs-note">
        {say('In a dry run a guard decides and records, and changes nothing.', '试运行时，防护只判断并记录，不做任何干预。')}
      </p>
      {!values.enabled && <Banner tone="warn" title={say('Backstop is turned off under General, so no guard runs', '“通用”中的总开关已关闭，所有防护都不会运行')} />}
      {GUARDS.map(guard => <GuardCard key={guard} guard={guard} />)}
      <Card title={say('General', '通用')} note={say('File paths are set in cordis.patch.yml.', '文件路径在 cordis.patch.yml 中设置。')}>
        {general.map(field => <Setting key={field.key} field={field} />)}
      </Card>
    </>
  )
}

function GuardCard({ guard }: { guard: Guard }) {
  const { settings, values, set } = useForm()
  const { meaning, fields } = sectionOf(settings, guard)
  const [enabled, dryRun] = [`${guard}.enabled`, `${guard}.dryRun`]
  const usual = modeName(modeIn(settings.defaults, guard))
  return (
    <Card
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
