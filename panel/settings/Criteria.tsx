/** What the judge scores a reply by. */
import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect, useId, useRef } from 'react'
import type { Criterion } from '../generated.ts'
import { say } from '../host.ts'
import { Card, IconButton, Switch } from '../ui/controls.tsx'
import { Icon } from '../ui/Icon.tsx'
import { once } from '../ui/once.ts'
import { CRITERIA, EXCEPTIONS, inheritedCriteria, same } from './changes.ts'
import { sectionOf, useForm } from './form.ts'
import { SavesOnEnter } from './SavesOnEnter.tsx'
import { Setting } from './Setting.tsx'
import { Trial } from './Trial.tsx'

const blank = (): Criterion => ({ id: Date.now().toString(36), label: '', enabled: true, text: '' })

export function Criteria() {
  const id = useId()
  const { settings, values, issues, set, overwrite } = useForm()
  const { builtInCriteria, builtInExceptions, hasCriteriaFile, fileExceptions } = settings
  const own = values[CRITERIA] as Criterion[]
  const inherited = inheritedCriteria(settings)
  const list = own.length > 0 ? own : inherited
  const hasOwn = own.some(({ enabled }) => enabled)
  const inForce = hasOwn ? own.filter(({ enabled }) => enabled) : inherited
  const hasBuiltIn = inForce.some(criterion => builtInCriteria.some(({ id, text }) => id === criterion.id || text === criterion.text))
  const setting = (name: string) => sectionOf(settings, 'judge').fields.map(field => field.key === name && <Setting key={name} field={field} section="judge" />)

  // The focus follows a criterion that moves, and stays in the list when one goes.
  const focusNext = useRef<string | undefined>(undefined)
  useEffect(() => {
    if (focusNext.current) document.getElementById(id + focusNext.current)?.focus()
    focusNext.current = undefined
  })
  const asOwn = (next: Criterion[]) => (same(next, inherited) ? [] : next)
  const change = (next: Criterion[], focus?: string) => {
    focusNext.current = focus
    const criteria = asOwn(next)
    // Criteria of one's own replace the whole file, so its exceptions are copied along with them.
    const isCopied = criteria.length > 0
    const others = (values[EXCEPTIONS] as string[]).filter(text => !fileExceptions.includes(text))
    const moved = isCopied === own.length > 0 ? {} : { [EXCEPTIONS]: isCopied ? [...others, ...fileExceptions] : others }
    set({ [CRITERIA]: criteria, ...moved })
  }
  const restore = () => {
    focusNext.current = '0label'
    overwrite({ [CRITERIA]: asOwn(builtInCriteria) })
  }
  const move = (from: number, to: number) =>
    list[to] && change(list.toSpliced(from, 1).toSpliced(to, 0, ...list.slice(from, from + 1)), `${to}${to < from ? 'up' : 'down'}`)
  const add = () => change([...list, blank()], `${list.length}label`)
  // The judge needs one, and an empty list would bring the inherited ones back.
  const remove = (index: number) => change(list.length > 1 ? list.toSpliced(index, 1) : [blank()], `${Math.max(index - 1, 0)}label`)

  const source = hasCriteriaFile
    ? say(
        'With none of your own switched on, those of criteriaFile apply. An edit copies them and its exceptions, and none of its other text.',
        '没有启用任何自定义标准时，使用标准文件中的标准。一经修改，这些标准及文件中的例外会复制为你的自定义设置，文件的其余内容不再生效。',
      )
    : say('With none of your own switched on, the built-in ones apply.', '没有启用任何自定义标准时，使用内置标准。')

  return (
    <div className="bs-columns">
      <SavesOnEnter className="bs-stack">
        <Card
          title={say('Criteria', '评审标准')}
          note={`${say('The judge scores each from 0 to 10. ', '评审为每一项打 0 到 10 分。')}${hasOwn ? '' : source}`}
        >
          <ol className="bs-criteria">
            {list.map((criterion, index) => {
              const edit = (part: Partial<Criterion>) => change(list.with(index, { ...criterion, ...part }))
              const issue = issues[`${CRITERIA}.${index}.text`]
              const of = (en: string, zh: string) => say(`${en} criterion ${index + 1}`, `第 ${index + 1} 项：${zh}`)
              return (
                <li key={index} data-enabled={criterion.enabled}>
                  <Switch aria-label={of('Use', '启用')} checked={criterion.enabled} onChange={({ target }) => edit({ enabled: target.checked })} />
                  <input
                    id={`${id}${index}label`}
                    className="bs-input"
                    aria-label={of('Name of', '名称')}
                    placeholder={say('Name', '名称')}
                    value={criterion.label}
                    onChange={({ target }) => edit({ label: target.value })}
                  />
                  <div className="bs-actions">
                    <IconButton id={`${id}${index}up`} icon="up" label={of('Raise', '上移')} aria-disabled={index === 0} onClick={() => move(index, index - 1)} />
                    <IconButton id={`${id}${index}down`} icon="down" label={of('Lower', '下移')} aria-disabled={index === list.length - 1} onClick={() => move(index, index + 1)} />
                    <IconButton icon="trash" label={of('Delete', '删除')} onClick={once(() => remove(index))} />
                  </div>
                  <textarea
                    className="bs-input"
                    rows={2}
                    aria-label={of('Text of', '内容')}
                    aria-invalid={Boolean(issue)}
                    aria-describedby={`${id}${index}issue`}
                    placeholder={say('What a good reply does', '合格的回复应当做到什么')}
                    value={criterion.text}
                    onChange={({ target }) => edit({ text: target.value })}
                  />
                  {issue && <p id={`${id}${index}issue`} className="bs-error" role="alert">{issue}</p>}
                </li>
              )
            })}
          </ol>
          {list.length === 1 && !list[0]?.text && (
            <p className="bs-hint">{say('The judge needs one criterion. To have none, turn it off under Guards.', '评审至少需要一项标准。如果不需要评审，请在“防护”中关闭它。')}</p>
          )}
          <div className="bs-actions">
            <Button variant="outline" size="sm" icon={<Icon name="plus" size={14} />} onClick={once(add)}>{say('Add a criterion', '添加标准')}</Button>
            <Button size="sm" disabled={same(list, builtInCriteria)} onClick={restore}>
              {say('Restore the built-in ones', '恢复内置标准')}
            </Button>
          </div>
        </Card>
        <div className="bs-card">
          {setting('exceptions')}
          {!hasOwn && fileExceptions.length > 0 && (
            <div className="bs-hint">
              {say('Also those of criteriaFile:', '另有标准文件中的例外：')}
              <ul className="bs-bullets">{fileExceptions.map((text, index) => <li key={index}>{text}</li>)}</ul>
            </div>
          )}
          {setting('builtInExceptions')}
          <ul className="bs-hint bs-bullets">
            {builtInExceptions.map(text => <li key={text}>{hasBuiltIn && values['judge.builtInExceptions'] ? text : <s>{text}</s>}</li>)}
          </ul>
        </div>
      </SavesOnEnter>
      <Trial />
    </div>
  )
}
