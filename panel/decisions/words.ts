/** The audit trail's fixed words, as people would say them. */
import type { Action, Decision, Guard } from '../api.ts'
import { say } from '../host.ts'

type Words = [en: string, zh: string]

const GUARD_NAMES: Record<Guard, Words> = {
  gate: ['Gate', '闸门'],
  breaker: ['Breaker', '熔断'],
  rescue: ['Rescue', '补救'],
  judge: ['Judge', '评审'],
}

export const ACTIONS: Record<Action, Words> = {
  trip: ['Asked the three questions', '要求回答三问'],
  deny: ['Denied a call', '拦截调用'],
  unlock: ['Lifted the gate', '解除闸门'],
  cut: ['Cut the output and retried', '切断输出并重试'],
  steer: ['Gave one more step', '让模型再走一步'],
  rework: ['Sent the reply back', '退回重写'],
  halt: ['Ended the turn', '结束回合'],
  'give-up': ['Stood down', '不再干预'],
  pass: ['Let it pass', '放行'],
}

const REASONS: Record<string, Words> = {
  'gate:tool-errors': ['tools kept failing on one problem', '工具在同一问题上反复报错'],
  'gate:same-failure': ['the same failure kept coming back', '同样的失败反复出现'],
  'gate:dead-ends': ['guess after guess failed', '接连猜测均告失败'],
  'gate:repeat': ['the same call, with the same result', '相同的调用，相同的结果'],
  'gate:cycle': ['calls went round with nothing new', '几个调用来回打转，没有新信息'],
  'gate:poll': ['what it waited for never changed', '等待的状态一直没有变化'],
  'gate:undo': ['changes were undone again and again', '修改被反复撤销'],
  'gate:unanswered': ['the questions were not answered yet', '三问尚未回答'],
  'gate:unchanged': ['it was the very call that got stuck', '仍是卡住的那次调用'],
  'gate:answered': ['the model answered', '模型已作答'],
  'gate:user': ['at your request', '由你手动解除'],
  'gate:no-way-forward': ['the model found no way forward', '模型始终找不到出路'],
  'breaker:cycle': ['kept repeating the same text', '一直重复同一段文字'],
  'breaker:drift': ['kept repeating itself with small changes', '一直重复，每次只有细微变化'],
  'breaker:pool': ['went round a few short sentences', '在几个短句之间来回打转'],
  'rescue:silence': ['the turn ended with nothing said', '回合结束时没有任何回复'],
  'rescue:cap': ['the output cap came before any reply', '还没回复就达到了输出上限'],
  'rescue:repetition': ['the turn ended in repetition', '回合以重复内容收尾'],
  'rescue:leaked-call': ['a tool call came out as text', '工具调用被写成了文字'],
  'rescue:unfinished': ['it announced an action and stopped', '宣布要做某事却停下了'],
  'judge:pass': ['met the criteria', '达到标准'],
  'judge:fail': ['fell short of the criteria', '未达到标准'],
  'judge:unknown': ['the judge gave no score', '评审没有给出分数'],
  'judge:unavailable': ['the judge failed or timed out', '评审出错或超时'],
}

export const guardName = (guard: Guard): string => say(...GUARD_NAMES[guard])

export const stepsIn = ({ action }: Decision): boolean => ['trip', 'cut', 'steer', 'rework', 'halt'].includes(action)

/** A dry run's finding says what would have happened. */
export function whatHappened(decision: Decision): string {
  const [en, zh] = ACTIONS[decision.action]
  if (!decision.dryRun || !stepsIn(decision)) return say(en, zh)
  return say(`Would have ${en.toLowerCase().replace('gave', 'given')}`, `本会${zh}`)
}

export function why({ guard, action, reason, channel }: Decision): string {
  if (guard === 'rescue' && action === 'pass') return say('the ending looked unfinished, but was let stand', '结尾看似未完成，核对后未干预')
  const words = say(...(REASONS[`${guard}:${reason}`] ?? [reason, reason]))
  if (guard !== 'breaker') return words
  return (channel === 'text' ? say('the reply ', '回复') : say('the reasoning ', '思考')) + words
}
