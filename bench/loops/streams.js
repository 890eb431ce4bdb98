// Seeded streams without loops, so that the speed benchmark needs no corpus.

const ENGLISH = `the a of to and in that it for with as on is was cache loader test file value error should would
  because before after reads writes returns checks stale missing first second another every request handler
  parser module config version change problem perhaps however instead already timeout branch result`.split(/\s+/)
const CHINESE = `我们 需要 检查 配置 文件 缓存 因为 所以 但是 可能 已经 没有 问题 测试 结果 函数 返回 错误 请求 模块
  版本 修改 之前 之后 读取 写入 首先 然后 这个 那个 应该 如果 超时 分支 日志 参数 的 了 在 是 和 也`.split(/\s+/)

/** @typedef {(words: string[]) => string} Pick */
/** @type {(count: number, pick: Pick, words: string[], gap: string) => string} */
const phrase = (count, pick, words, gap) => Array.from({ length: count }, () => pick(words)).join(gap)

/** @type {Record<string, (pick: Pick, row: number) => string>} */
export const SHAPES = {
  'English prose': (pick, row) => `${phrase(9 + (row % 11), pick, ENGLISH, ' ')}.${row % 4 ? ' ' : '\n\n'}`,
  'Chinese prose': (pick, row) => `${phrase(5 + (row % 7), pick, CHINESE, '')}${row % 8 ? '，' : '。\n\n'}`,
  Code: (pick, row) =>
    `  const ${phrase(2, pick, ENGLISH, '_')} = ${phrase(2, pick, ENGLISH, '.')}(${row})\n${row % 8 ? '' : '}\n\n'}`,
  'English table': (pick, row) => `| svc-${row} | passed | ${phrase(2, pick, ENGLISH, ' ')} | not scheduled |\n`,
  'Chinese table': (pick, row) => `| 服务${row} | 通过 | ${phrase(2, pick, CHINESE, '')} | 本周没有安排 |\n`,
}

/**
 * @param {(pick: Pick, row: number) => string} shape
 * @param {number} length
 */
export function stream(shape, length) {
  let seed = 1
  /** @type {Pick} */
  const pick = words => words[(seed = (seed * 48_271) % 2_147_483_647) % words.length]
  let text = ''
  for (let row = 1; text.length < length; row++) text += shape(pick, row)
  return text.slice(0, length)
}
