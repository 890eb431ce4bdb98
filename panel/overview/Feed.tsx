/** The live list of decisions, its filters, and its export. */
import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useState } from 'react'
import { call } from '../api.ts'
import { Rows } from '../decisions/Rows.tsx'
import { actionName, guardName, stepsIn } from '../decisions/words.ts'
import { download } from '../download.ts'
import { counted } from '../format.ts'
import { ACTIONS, GUARDS, MAX_ROWS, type ExportPiece, type Filter, type Format } from '../generated.ts'
import { say } from '../host.ts'
import { exportFailed } from '../notice.ts'
import { usePoll } from '../poll.ts'
import { titleOf } from '../sessions.ts'
import { Store, useStore } from '../store.ts'
import { Card, Select } from '../ui/controls.tsx'
import { Icon } from '../ui/Icon.tsx'
import { Enforce } from './GuardTiles.tsx'

const PAGE_ROWS = 40

type Choices = Omit<Filter, 'since'>

/** Outlives a visit to another part of the page, or to a conversation. */
const choices = new Store<Choices>({})

export function Feed({ sessions, since }: { sessions: string[]; since?: number }) {
  const filter = { ...useStore(choices), since }
  const [limit, setLimit] = useState(PAGE_ROWS)
  const { data } = usePoll('feed', { filter, limit })

  const choice = (key: keyof Choices, label: string, all: string, options: string[][]) => (
    <Select
      aria-label={label}
      value={filter[key] ?? ''}
      onChange={({ target }) => {
        choices.set({ ...choices.value, [key]: target.value || undefined })
        setLimit(PAGE_ROWS)
      }}
    >
      <option value="">{all}</option>
      {options.map(([value, name]) => <option key={value} value={value}>{name}</option>)}
    </Select>
  )

  return (
    <Card title={say('Activity', '动态')} note={data && counted(data.matched, 'record, live', 'records, live', '条记录，实时更新')} actions={<Export filter={filter} />}>
      <div className="bs-filters">
        {choice('guard', say('Guard', '防护'), say('All guards', '全部防护'), GUARDS.map(guard => [guard, guardName(guard)]))}
        {choice('kind', say('Outcome', '结果'), say('All outcomes', '全部结果'), [
          ['intervened', say('Any intervention', '所有干预')],
          ['dry-run', say('Dry-run findings', '试运行发现')],
          ...ACTIONS.map(action => [action, actionName(action)]),
        ])}
        {choice('session', say('Conversation', '对话'), say('All conversations', '全部对话'), sessions.map(session => [session, titleOf(session)]))}
      </div>
      {data && (
        <>
          <Rows rows={data.rows} footer={row => row.dryRun && stepsIn(row) && <Enforce guard={row.guard} />} />
          <div className="bs-feed-end bs-hint">
            {data.matched === 0 && <p>{say('No record in this period matches these filters.', '这段时间没有符合筛选条件的记录。')}</p>}
            {data.matched > limit &&
              (limit < MAX_ROWS ? (
                <Button variant="outline" size="sm" onClick={() => setLimit(Math.min(limit * 2, MAX_ROWS))}>{say('Show more', '显示更多')}</Button>
              ) : (
                <p>{say('Filter or export to see older records.', '更早的记录请通过筛选或导出查看。')}</p>
              ))}
            {data.skipped > 0 && <p>{counted(data.skipped, 'line of the audit file could not be read.', 'lines of the audit file could not be read.', '行审计记录无法读取。')}</p>}
            <p>
              {say(
                "A row's request and evidence are read from dsh's log, so they go when the conversation is deleted. A second opinion's reason, and advice that the judge did not send, last only until dsh stops.",
                '每条记录的请求和证据取自 dsh 的日志，删除对话后将无法查看。第二意见的理由和评审未发出的修改意见只保留到 dsh 退出为止。',
              )}
            </p>
          </div>
        </>
      )}
    </Card>
  )
}

/** Every record that the period and the filters take, not only those shown. */
function Export({ filter }: { filter: Filter }) {
  const [isBusy, setBusy] = useState(false)
  const save = async (format: Format) => {
    const pieces = []
    for (let piece: Partial<ExportPiece> = {}; !piece.done; ) {
      const { value, error } = await call('exportFeed', { filter, format, before: piece.next ?? undefined })
      if (error) return exportFailed(error)
      pieces.push(value.text)
      piece = value
    }
    download(`backstop-audit.${format}`, pieces)
  }
  return (['csv', 'json'] as const).map(format => (
    <Button
      key={format}
      variant="outline"
      size="sm"
      icon={<Icon name="download" size={14} />}
      aria-label={`${say('Export', '导出')} ${format.toUpperCase()}`}
      aria-disabled={isBusy}
      onClick={async () => {
        if (isBusy) return
        setBusy(true)
        await save(format)
        setBusy(false)
      }}
    >
      {format.toUpperCase()}
    </Button>
  ))
}
