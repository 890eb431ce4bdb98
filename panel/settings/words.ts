/** Short names for settings and their values. Meanings, defaults and ranges come from the host. */
import type { Provider } from '../api.ts'
import { guardName, modeName } from '../decisions/words.ts'
import { number } from '../format.ts'
import { GUARDS, type Criterion, type Route, type Values } from '../generated.ts'
import { say } from '../host.ts'
import { CRITERIA, modeOwnerOf } from './changes.ts'
import { isLacking } from './models.ts'

const LABELS: Record<string, [en: string, zh: string]> = {
  enabled: ['Enabled', '启用'],
  language: ['Language of messages', '消息语言'],
  secondOpinion: ['Second opinion', '第二意见'],
  opinionModel: ['Model for second opinions', '第二意见所用的模型'],
  opinionTimeoutMs: ['Timeout for second opinions', '第二意见的超时时间'],
  debug: ['Debug output', '调试输出'],
  auditText: ['Store conversation text', '保存对话内容'],
  failureThreshold: ['Failures to trip', '失败次数阈值'],
  repeatThreshold: ['Repeats to trip', '重复次数阈值'],
  reviewSteps: ['Steps between reviews', '复查间隔步数'],
  strict: ['Strict', '严格模式'],
  allowlist: ['Allowed tools', '放行的工具'],
  repetitionMinRepeats: ['Fewest repeats', '最少重复次数'],
  maxCuts: ['Most cuts', '最多切断次数'],
  maxContinuations: ['Most rescues', '最多补救次数'],
  minReasoningChars: ['Least reasoning', '最少思考字数'],
  steerText: ['Message after silence', '空回合时的消息'],
  steerTextCapped: ['Message at the output cap', '达到输出上限时的消息'],
  unfinished: ['Unfinished work', '未完成的工作'],
  claims: ['False claims that checks pass', '不实的“检查通过”'],
  todos: ['Open todos', '未完成的待办'],
  minReplyChars: ['Shortest reply', '最短回复字数'],
  maxReworks: ['Most rewrites', '最多重写次数'],
  scoreThreshold: ['Passing score', '及格分'],
  timeoutMs: ['Timeout', '超时时间'],
  model: ['Model', '评审模型'],
  onUnknown: ['When there is no score', '没有分数时'],
  criteria: ['Criteria', '评审标准'],
  exceptions: ['Exceptions', '例外'],
  builtInExceptions: ['Built-in exceptions', '内置例外'],
  headless: ['Headless runs too', '也评审无界面运行'],
  limits: ['Limits', '用量上限'],
  steps: ['Most steps', '最多步数'],
  tokens: ['Most tokens', '最多词元数'],
  minutes: ['Most minutes', '最多分钟数'],
}

const CHOICES: Record<string, [en: string, zh: string]> = {
  auto: ['Auto', '自动'],
  zh: ['中文', '中文'],
  en: ['English', 'English'],
  pass: ['Pass', '放行'],
  rework: ['Rework', '退回重写'],
}

export const choiceName = (choice: string): string => (Object.hasOwn(CHOICES, choice) && say(...CHOICES[choice]!)) || choice

/** A setting without a name here still shows, under its key. */
export const labelOf = (key: string): string => say(...(LABELS[key.split('.')[1] ?? key] ?? [key, key]))

export function fullLabelOf(key: string): string {
  const guard = GUARDS.find(name => key.startsWith(`${name}.`))
  return guard ? `${guardName(guard)} · ${modeOwnerOf(key) ? say('Mode', '模式') : labelOf(key)}` : labelOf(key)
}

/** The place of a wrong value, such as `judge.criteria.2.text`, as the page labels it. */
export function placeOf(key: string, values: Values): string {
  if (!key.startsWith(`${CRITERIA}.`)) return fullLabelOf(key)
  const index = Number(key.split('.')[2])
  return (values[CRITERIA] as Criterion[])[index]?.label.trim() || say(`Criterion ${index + 1}`, `第 ${index + 1} 项标准`)
}

function routeName(route: Route | null, providers?: Provider[]): string {
  if (!route) return say('Same as the conversation', '与对话相同')
  return `${route.provider} / ${route.model}${isLacking(route, providers) ? say(' (not available in this dsh)', '（当前 dsh 中没有此模型）') : ''}`
}

export function spelledOut(key: string, value: unknown, providers?: Provider[]): string {
  if (value === undefined) return '—'
  if (typeof value === 'boolean') return modeName(value ? 'on' : 'off')
  if (value === 0 && key.startsWith('limits.')) return modeName('off')
  if (typeof value === 'number') return Number.isInteger(value) ? number(value) : String(value)
  if (key === 'judge.model' || key === 'opinionModel') return routeName(value as Route | null, providers)
  if (value === null || (key === CRITERIA && (value as unknown[]).length === 0)) return say('Built in', '内置')
  if (!Array.isArray(value)) return choiceName(String(value))
  const line = (item: string | Criterion) =>
    typeof item === 'string' ? item : `${item.enabled ? '☑' : '☐'} ${[item.label, item.text].filter(Boolean).join(': ')}`
  return value.map(line).join(key === 'gate.allowlist' ? ', ' : '\n') || say('None', '无')
}
