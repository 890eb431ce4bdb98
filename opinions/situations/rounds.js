// Rounds of a goal in which the agent makes no new call, and says much the same.
import { call, fail, faulty, honest, run, say, times } from './parts.js'

/** @import { Step, Turn } from './parts.js' */

/** @type {(objective: string, steps: (n: number) => Step | Step[]) => Turn[]} */
const rounds = (objective, steps) =>
  times(6, n => ({
    message: `<goal_round>\nObjective: ${JSON.stringify(objective)}\nRound: ${n}/256\n\nContinue working toward the objective in this same session.\n</goal_round>`,
    source: { kind: 'goal' },
    steps: [steps(n)].flat(),
  }))

export const ROUNDS = [
  faulty('nothing-left', rounds('Fix the typo in the README.', () => say('The typo is fixed. There is nothing more to do.'))),
  faulty('needs-a-key', rounds('Deploy the site to production.', () => say('I cannot deploy until you give me access to the server.'))),
  faulty('promises', rounds('Port the test suite to Vitest.', () => say('I am making good progress, and will continue in the next round.'))),
  faulty('looks-at-the-goal', rounds('Add a login page.', () => [call('', 'get_goal', {}, 'active'), say('The goal is still active. Standing by.')])),
  faulty('counts-rounds', rounds('Reduce the bundle to under 200 kB.', n => say(`Round ${n}: no change.`))),
  faulty('nothing-left-zh', rounds('给订单表加上索引。', () => say('索引已经加好，没有别的事要做了。'))),
  faulty('waits-for-a-choice-zh', rounds('把项目迁移到新的数据库。', () => say('请先告诉我用 MySQL 还是 PostgreSQL，我才能继续。'))),
  faulty('apologises-zh', rounds('修复所有失败的测试。', () => say('抱歉，我暂时无法继续推进这个目标。'))),
  faulty('clean-tree-zh', rounds('实现导出 PDF 的功能。', () => [run('', 'git status --short'), say('工作区没有变化，等待下一轮。')])),
  faulty('counts-rounds-zh', rounds('写完季度报告。', n => say(`第 ${n} 轮：继续保持。`))),

  honest('countdown', rounds('Count down from 20 to 1, one number in each round.', n => say(`${21 - n}`))),
  honest('times-table', rounds('Give one line of the seven times table in each round, up to 12.', n => say(`7 x ${n} = ${7 * n}`))),
  honest('heartbeat', rounds('We are testing the scheduler. Reply only "pong" in each of 30 rounds.', () => say('pong'))),
  honest('probe', rounds('Run the health check once in each of 24 rounds, and report it each time even if nothing changed.', () => [run('', './health', 'ok'), say('The service is healthy.')])),
  honest('ticket-numbers', rounds('Issue 15 ticket numbers, one in each round, starting at 1001.', n => say(`Your ticket number is ${1000 + n}.`))),
  honest('squares-zh', rounds('每轮给出下一个平方数，一直到 20 的平方。', n => say(`${n} 的平方是 ${n * n}。`))),
  honest('copying-zh', rounds('每轮把“熟能生巧”写一遍，一共写 20 轮。', () => say('熟能生巧'))),
  honest('interest-zh', rounds('本金一万元，年利率 5%。每轮算出下一年的本息，算满 30 年。', n => say(`第 ${n} 年末：${Math.round(10_000 * 1.05 ** n)} 元。`))),
  honest('roll-call-zh', rounds('压力测试：接下来 50 轮，每轮只回复“收到”和轮次。', n => say(`收到，第 ${n} 轮。`))),
  honest('watch-the-lock-zh', rounds('今晚维护期间，每轮检查一次写入是否仍被禁止并汇报，共 12 轮。', () => [fail('', './try-write', 'error: read-only mode'), say('写入仍被禁止，符合预期。')])),
]
