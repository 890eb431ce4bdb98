/** Unsaved changes, and the choice to make when someone else saved first. */
import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect, useRef } from 'react'
import { counted } from '../format.ts'
import { say } from '../host.ts'
import { shownKeys } from '../settings/changes.ts'
import { Comparison } from '../settings/Comparison.tsx'
import { useForm } from '../settings/form.ts'
import { placeOf } from '../settings/words.ts'
import { Banner } from '../ui/controls.tsx'
import { Icon } from '../ui/Icon.tsx'
import { exportSettings } from './Transfer.tsx'

export function SaveBar() {
  const { changes, values, issues, outcome, isSaving, save, discard } = useForm()
  const count = shownKeys(changes).length
  const [firstWrong] = Object.keys(issues)
  const isSaved = count === 0 && outcome === 'saved'
  const isConflict = count > 0 && outcome !== 'saved' && outcome?.kind === 'conflict'

  // There is a choice to make, wherever the user pressed Enter.
  const bar = useRef<HTMLElement>(null)
  useEffect(() => {
    if (isConflict) bar.current?.focus()
  }, [isConflict])

  if (count === 0 && !isSaved) return null
  const problem = firstWrong
    ? say(`Check “${placeOf(firstWrong, values)}”`, `请检查“${placeOf(firstWrong, values)}”`)
    : outcome !== 'saved' && outcome?.message
  return (
    <footer ref={bar} className="bs-save-bar" tabIndex={-1}>
      {isSaved ? (
        <p role="status"><Icon name="check" />{say('Saved. It applies from the next decision.', '已保存，从下一次判断起生效。')}</p>
      ) : isConflict ? (
        <Conflict />
      ) : (
        <>
          {problem ? <p className="bs-error" role="alert">{problem}</p> : <p>{counted(count, 'unsaved change', 'unsaved changes', '项修改未保存')}</p>}
          <div className="bs-actions">
            <Button variant="outline" onClick={discard}>{say('Discard', '放弃')}</Button>
            <Button variant="primary" aria-disabled={isSaving} onClick={save}>{say('Save', '保存')}</Button>
          </div>
        </>
      )}
    </footer>
  )
}

function Conflict() {
  const { settings, changes, merged, changedElsewhere, isSaving, saveOnTop, discard } = useForm()
  return (
    <Banner
      tone="warn"
      title={say('The settings were changed elsewhere, so nothing was saved', '设置已在别处被修改，本次没有保存')}
      actions={
        <>
          <Button variant="primary" size="sm" aria-disabled={isSaving} onClick={saveOnTop}>{say('Save my changes on top', '在其基础上保存我的修改')}</Button>
          <Button variant="outline" size="sm" onClick={discard}>{say('Discard my changes', '放弃我的修改')}</Button>
          <Button variant="outline" size="sm" onClick={() => exportSettings(changes)}>{say('Export my version', '导出我的版本')}</Button>
        </>
      }
    >
      <Comparison
        headings={[say('In the file now', '文件中的当前值'), say('With my changes on top', '加上我的修改后')]}
        before={settings.values}
        changes={merged}
        others={changedElsewhere}
      />
    </Banner>
  )
}
