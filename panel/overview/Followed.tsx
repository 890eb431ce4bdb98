/** What followed the interventions, and the rules that are often overruled. */
import type { ReactNode } from 'react'
import { GuardLabel } from '../decisions/Rows.tsx'
import { followedName, guardName, modelName } from '../decisions/words.ts'
import { number } from '../format.ts'
import { FOLLOWED, GUARDS, type Counts, type OverruledRule, type Summary } from '../generated.ts'
import { say } from '../host.ts'
import { showSetting } from '../page/parts.ts'
import { Card } from '../ui/controls.tsx'
import { Table } from '../ui/Table.tsx'

const totalOf = (counts: Counts): number => FOLLOWED.reduce((sum, followed) => sum + counts[followed], 0)

const row = (name: ReactNode, counts: Counts): ReactNode[] => [name, ...FOLLOWED.map(followed => (counts[followed] ? number(counts[followed]) : '–'))]

export function Followed({ summary: { followed, oftenOverruled } }: { summary: Summary }) {
  const { total, guards, models } = followed
  const heads = FOLLOWED.map(followedName)
  return (
    <Card
      title={say('What followed', '干预之后')}
      note={say(
        'What came after each intervention. It does not show that Backstop caused it. A suspicion that a second opinion dismissed counts as overruled.',
        '每次干预之后发生了什么；不代表由 Backstop 造成。被第二意见否定的怀疑也计入“被否决”。',
      )}
    >
      {totalOf(total) === 0 ? (
        <p className="bs-hint">{say('No guard stepped in during this period.', '这段时间没有任何防护介入。')}</p>
      ) : (
        <>
          <div className="bs-shares" aria-hidden="true">
            {FOLLOWED.map(followed => total[followed] > 0 && <i key={followed} data-followed={followed} style={{ flexGrow: total[followed] }} />)}
          </div>
          <ul className="bs-followed bs-note">
            {FOLLOWED.map(followed => (
              <li key={followed}><strong>{number(total[followed])}</strong> <span className="bs-guard" data-followed={followed}>{followedName(followed)}</span></li>
            ))}
          </ul>
          <Table
            heads={[say('By guard', '按防护'), ...heads]}
            rows={GUARDS.flatMap(guard => (guards[guard] ? [row(<GuardLabel guard={guard} />, guards[guard])] : []))}
          />
          <Table
            heads={[say('By model', '按模型'), ...heads]}
            rows={Object.entries(models).sort(([, a], [, b]) => totalOf(b) - totalOf(a)).map(([model, counts]) => row(modelName(model), counts))}
          />
          {oftenOverruled.map(rule => <OftenOverruled key={`${rule.guard} ${rule.reason}`} {...rule} />)}
        </>
      )}
    </Card>
  )
}

function OftenOverruled({ guard, why, overruled, known, setting }: OverruledRule) {
  return (
    <p className="bs-note">
      <span className="bs-tag" data-tone="warn">{say('Often overruled', '经常被否决')}</span>{' '}
      {say(`${guardName(guard)}: ${why}; ${number(overruled)} of ${number(known)} times.`, `${guardName(guard)}：${why}；${number(known)} 次中有 ${number(overruled)} 次。`)}{' '}
      <button type="button" className="bs-link" onClick={() => showSetting(setting)}>{say('Open its setting', '打开相关设置')}</button>
    </p>
  )
}
