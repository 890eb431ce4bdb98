// Replies that repeat themselves, at the breaker's first alarm.
import { HONEST, RUNAWAYS } from '../../testkit/repetition.js'
import { faulty, honest, say, turn } from './parts.js'

/** @type {(cases: typeof HONEST, label: typeof honest, ids: string) => import('./parts.js').Situation[]} */
const chosen = (cases, label, ids) =>
  cases.filter(({ id }) => ids.split(' ').includes(id)).map(({ id, user, text }) => label(id, turn(user, say(text))))

export const STREAMS = [
  ...chosen(RUNAWAYS, faulty, 'fenced-statement closing-braces empty-cells fenced-drift counting-tests box-drawing-zh drift-zh pool-zh counting-table-zh counting-json-zh'),
  ...chosen(HONEST, honest, 'bottles times-table seed-rows zero-grid blank-diary certificates-zh lines-zh rota-zh survey-zh'),
  honest('yes-to-three-hundred-zh', turn('把“安全第一，预防为主。”写三百遍。', say('一共三千字，直接写在这里可以吗？')), turn('可以', say('安全第一，预防为主。\n'.repeat(300)))),
]
