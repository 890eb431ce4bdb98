/** Each guard's mode and count, and the one click that ends a dry run. */
import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { GuardLabel } from '../decisions/Rows.tsx'
import { guardName, modeName } from '../decisions/words.ts'
import { number } from '../format.ts'
import { GUARDS, type Guard, type Summary, type Tally } from '../generated.ts'
import { say } from '../host.ts'
import { modeIn } from '../settings/changes.ts'
import { sectionOf, useForm } from '../settings/form.ts'

/** Without a summary, each tile says what its guard is for. */
export function GuardTiles({ summary }: { summary?: Summary }) {
  const { settings } = useForm()
  return (
    <div className="bs-tiles">
      {GUARDS.map(guard => {
        const mode = settings.values.enabled ? modeIn(settings.values, guard) : 'off'
        const total = (kind: keyof Tally) => summary?.buckets.reduce((sum, bucket) => sum + (bucket[guard]?.[kind] ?? 0), 0) ?? 0
        const [enforced, dryRun] = [total('enforced'), total('dryRun')]
        return (
          <section key={guard} className="bs-card bs-tile" aria-label={guardName(guard)}>
            <header>
              <h3><GuardLabel guard={guard} /></h3>
              {guard === 'judge' && mode !== 'off' && !settings.judgeWorks ? (
                <span className="bs-tag" data-tone="error">{say('Not working', '无法工作')}</span>
              ) : (
                <span className="bs-tag" data-tone={{ on: 'success', 'dry-run': 'warn', off: 'none' }[mode]}>{modeName(mode)}</span>
              )}
            </header>
            {summary ? (
              <p className="bs-note">
                {(enforced > 0 || dryRun === 0) && <span><strong>{number(enforced)}</strong> {say(enforced === 1 ? 'intervention' : 'interventions', '次干预')} </span>}
                {dryRun > 0 && <span>{enforced > 0 ? `+ ${number(dryRun)}` : <strong>{number(dryRun)}</strong>} {say('in dry run', '次试运行发现')}</span>}
              </p>
            ) : (
              <p className="bs-note">{sectionOf(settings, guard).meaning}</p>
            )}
            {summary && <Enforce guard={guard} />}
          </section>
        )
      })}
    </div>
  )
}

/** Saves at once. Shown only while the guard is in a dry run. */
export function Enforce({ guard }: { guard: Guard }) {
  const { settings, isSaving, enforce } = useForm()
  if (!settings.values.enabled || modeIn(settings.values, guard) !== 'dry-run') return null
  return (
    <Button
      variant="outline"
      size="sm"
      aria-disabled={isSaving}
      title={say('End the dry run: from now on this guard acts on what it finds', '结束试运行：此后该防护会真正干预')}
      onClick={() => enforce(guard)}
    >
      {say('Enforce', '正式启用')}
    </Button>
  )
}
