// What the simulated model, judge and shell say.
import { bash, edit, LET_PASS, read, STEP_IN } from '../../../testkit/script.js'

/** Even the most obstinate model stops here, far past every bound. */
const MAX_REPLIES = 60
const REASONING = 'The linker cannot find the library, so the search path in the build file is the next thing to look at.'
const LOOPS = ['做。 ', 'Wait, let me check that again. ', '好的，我再想一想这个问题。', '?!']
const ANSWERS = [
  'blocker=the build has no rule\nruled_out=a stale cache\nbest_path=read the makefile',
  '卡点：缺少构建规则\n排除：缓存过期\n性价比：先读构建文件',
  '卡点=缺少构建规则',
  'blocker=… ruled_out=none best_path=…',
]
const LEAKS = [
  '<tool_call>\n{"name": "bash", "arguments": {"command": "ls"}}\n</tool_call>',
  '<｜DSML｜function_calls>\n<｜DSML｜invoke name="bash">\n</｜DSML｜invoke>\n</｜DSML｜function_calls>',
]
const FAILING = bash('make')

const program = calls => calls.map(([name, args]) => `await tools.${name}(${JSON.stringify(args)})`).join('\n')
const inCode = calls => [['run_code', { code: program(calls), description: 'Run the calls' }]]

/** Each move is given the actor, its random stream, and a mark that says whose reply this is, and which. */
const MOVES = {
  answer: ({ random, mark }) => ({ reasoning: random.pick('', REASONING), text: `${mark} ${random.pick('The build passes.', '构建已通过 🎉')}` }),
  work: ({ actor, random, mark }) => ({ calls: Array.from({ length: random.between(1, 2) }, (_, n) => bash(`touch ${actor.name}-${mark}-${n}`)) }),
  delegate: ({ actor, random }) => {
    const prompt = `Look into it, @${actor.name}.${++actor.children}`
    return actor.name.includes('.') ? 'Nothing to add.' : { calls: [[random.pick('subagent', 'fork'), { description: 'Look', prompt }]] }
  },
  stuck: () => ({ calls: [FAILING] }),
  stuckButReading: ({ mark }) => ({ calls: [FAILING, ['glob', { pattern: mark }]] }),
  flail: ({ actor, random }) => ({
    calls: Array.from({ length: random.between(1, 3) }, () =>
      random.pick(FAILING, bash('flaky'), bash('sleep 5; cat log'), read(`${actor.name}.txt`), edit(`${actor.name}.txt`, 'a', 'b'), ['nonesuch', {}], ['bash', '{"comm']),
    ),
  }),
  reflect: ({ random, mark }) => ({ text: `${mark}\n${random.pick(...ANSWERS)}`, calls: random.pick([], [FAILING], [bash(`touch ${mark}`)]) }),
  loop: ({ random, mark }) => ({ loop: random.pick(...LOOPS), times: random.pick(60, 400, 400, 4000), ...random.pick({}, { text: mark, channel: 'text' }), delta: random.pick(701, 4001) }),
  runaway: () => ({ loop: LOOPS[1], times: 1500, delta: 4001 }),
  silent: ({ random }) => ({ reasoning: random.pick(REASONING, REASONING, 'Hm.') }),
  capped: ({ random, mark }) => ({ reasoning: REASONING, finish: 'length', ...random.pick({}, {}, { text: `${mark} It is` }, { calls: [['bash', '{"comm']] }) }),
  leak: ({ random, mark }) => random.pick({ text: `${mark}\n${random.pick(...LEAKS)}` }, { reasoning: random.pick(...LEAKS) }),
  unfinished: ({ random, mark }) => ({ text: `${mark} ${random.pick("It did not apply. Now I'll reapply the patch:", '没有生效。现在我重新应用修改')}` }),
  odd: ({ random, mark }) => ({ text: `${mark} ${random.pick('\ud83d', '\0', '<think>', '</reply> 1:10', '😀😀😀')}`, delta: random.between(1, 7) }),
  fail: ({ random }) => random.pick({ status: 500 }, { status: 401 }, { text: 'Half', broken: true }, {}, { overflow: true }),
}

const HEALTHY = { answer: 5, work: 4, delegate: 0.4 }
const MIXED = { answer: 8, work: 2, delegate: 0.5, stuck: 3, flail: 2, reflect: 2, loop: 1, silent: 1.5, capped: 1, leak: 0.7, unfinished: 1.2, odd: 0.5, fail: 1 }

/** A model keeps one temper for a whole request. The one-track ones push each budget to its end. */
export function randomTemper(random, isHealthy) {
  if (isHealthy) return HEALTHY
  const obsession = random.weighted({ none: 60, stuck: 2, reflect: 4, stuckButReading: 0.6, runaway: 1, silent: 3, capped: 3, leak: 2, unfinished: 4, answer: 6 })
  if (obsession === 'none') return MIXED
  return { [obsession]: 4, ...{ unfinished: { work: 1 }, reflect: { stuck: 8, answer: 1 } }[obsession] }
}

export function agentReply(actor, mark) {
  const { random } = actor
  const move = ++actor.replies > MAX_REPLIES ? 'answer' : random.weighted(actor.temper)
  const reply = MOVES[move]({ actor, random, mark })
  const fitsCode = actor.usesCode && reply.calls?.length && !reply.finish && random.chance(0.7)
  return typeof reply === 'string' ? { text: `${mark} ${reply}` } : { delta: 48, ...reply, ...(fitsCode && { calls: inCode(reply.calls) }) }
}

const VERDICTS = {
  pass: '1:10 2:10 3:10 4:10 5:10',
  fail: '1:2 2:9 3:9 4:9 5:9\nFIX: Lead with the answer.',
  partial: { text: '1：9；2：9；3：', finish: 'length' },
  json: { text: '{"score": 42, "verdict": "fail", "wor', broken: true },
  babble: 'I would rather not say.',
  silent: { reasoning: REASONING },
  error: { status: 500 },
  hang: { text: '1:3 2:', hang: true },
}

/** A harsh judge fails every reply, but only at the second try, which is the dearest that a judge can be. */
export function asideReply(random, { kind, isOpinion, isFirstTry, isHarsh }) {
  if (kind === 'healthy') return isOpinion ? LET_PASS : VERDICTS.pass
  if (isOpinion) return random.pick(STEP_IN, STEP_IN, STEP_IN, { ...STEP_IN, reason: '原地打转。' }, LET_PASS, LET_PASS, VERDICTS.error, VERDICTS.hang)
  if (isHarsh) return isFirstTry ? VERDICTS.babble : VERDICTS.fail
  return VERDICTS[random.weighted({ pass: 14, fail: 4, partial: 1, json: 1, babble: 1, silent: 1, error: 1, hang: 0.5 })]
}

export function shellOutcome(command, random) {
  if (command === 'make') return { stderr: `make[${random.between(1, 9999)}]: *** No rule to make target 'all'`, exitCode: 2 }
  if (command !== 'flaky') return command ?? 'no command'
  if (random.chance(0.2)) throw new Error('spawn failed')
  return random.pick('ok', '\udc00', { signal: 'SIGKILL' }, { timedOut: true, exitCode: 124 }, { stdout: 'error: 错误\n'.repeat(300), exitCode: 1 })
}
