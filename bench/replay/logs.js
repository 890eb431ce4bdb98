// Made-up coding sessions, with the events and the zstd frames that dsh writes. Their text is cut from this project's files.
import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { constants, zstdCompress } from 'node:zlib'
import { ROOT } from '../../scripts/lib/run.js'

/** dsh writes a frame every 200 ms, which is about this many tokens of a stream. */
const TOKENS_PER_FRAME = 12
const ROUTE = { provider: 'deepseek-official', model: 'deepseek-v4-flash' }

/** @type {(pattern: string) => string} */
const textOf = pattern => globSync(pattern, { cwd: ROOT }).sort().map(file => readFileSync(join(ROOT, file), 'utf8')).join('\n')
const CODE = textOf('{src,plugin}/**/*.{rs,js}')
const ENGLISH = CODE.match(/(?<=\/\/[/!] ).+/g)?.join(' ') ?? ''
const CHINESE = CODE.match(/\p{Script=Han}[\p{Script=Han}，。；：、]{11,}/gu)?.join('') ?? ''

/** @type {(lines: object[]) => Buffer} */
export const jsonLines = lines => Buffer.from(lines.map(line => `${JSON.stringify(line)}\n`).join(''))

/**
 * A frame for each batch, made by the call that dsh makes: it has a checksum, and does not state its size.
 * @param {Buffer[]} batches
 */
export async function pack(batches) {
  const frames = []
  for (const batch of batches) frames.push(await promisify(zstdCompress)(batch, { params: { [constants.ZSTD_c_checksumFlag]: 1 } }))
  return Buffer.concat(frames)
}

/** The events of one conversation, without its header. */
export class Session {
  /** @type {Buffer[]} */
  batches = []
  bytes = 0
  turns = 0
  /** @type {object[]} */
  #pending = []
  #seq = 0
  #time = Date.UTC(2026, 8, 1)
  #at = { turn: 0, step: 0 }
  #version
  #state

  /**
   * @param {0 | 4} version
   * @param {number} seed
   * @param {number} bytes It ends with the turn that reaches this size.
   */
  constructor(version, seed, bytes) {
    this.#version = version
    this.#state = seed + 1
    while (this.bytes < bytes) this.#turn()
  }

  /** @param {number} limit */
  #below(limit) {
    this.#state = (Math.imul(this.#state, 1_664_525) + 1_013_904_223) >>> 0
    return Math.floor((this.#state / 2 ** 32) * limit)
  }

  /** Mostly short, now and then long. @type {(source: string, longest: number) => string} */
  #cut = (source, longest) => {
    const length = Math.min(source.length, 40 + this.#below(this.#below(this.#below(longest))))
    const start = this.#below(source.length - length)
    return source.slice(start, start + length).toWellFormed()
  }

  /** @type {(type: string, data: object, more?: object) => void} */
  #add = (type, data, more) => void this.#pending.push({ type, seq: this.#seq++, time: (this.#time += this.#below(40)), data, ...more })

  #flush() {
    const batch = jsonLines(this.#pending.splice(0))
    this.batches.push(batch)
    this.bytes += batch.length
  }

  #turn() {
    const turn = ++this.turns
    const prose = this.#below(2) ? CHINESE : ENGLISH
    const asked = { content: [{ type: 'text', text: this.#cut(prose, 600) }], source: { kind: 'user' }, role: 'user', id: crypto.randomUUID() }
    this.#add('agent/inbox/spliced', { target: 'next-turn', start: 0, inserted: [asked] })
    this.#add('turn/start', { turn })
    for (let step = 1, steps = 1 + this.#below(16); step <= steps; step++) {
      this.#add('step/start', (this.#at = { turn, step }))
      if (step === 1) this.#add('user/message', asked, { surfaceOp: 'append' })
      if (step === 1 && turn === 1) this.#add('request/header', { header: { config: ROUTE, system: ENGLISH.slice(0, 30_000) }, reason: 'initial' })
      this.#flush()
      this.#step(prose, step === steps)
      this.#add('step/end', this.#at)
    }
    this.#add('turn/end', { turn, reason: { kind: 'completed' } })
    this.#flush()
  }

  /**
   * @param {string} prose
   * @param {boolean} isLast
   */
  #step(prose, isLast) {
    const loop = this.#below(400) === 0 ? this.#cut(prose, 200).repeat(300) : ''
    const reasoning = { type: 'reasoning', text: this.#cut(prose, 8000) + loop }
    if (isLast) return this.#reply([reasoning, { type: 'text', text: this.#cut(prose, 8000) }], 'stop')

    const [id, file_path] = [`call_${crypto.randomUUID()}`, `src/module${this.#below(500)}.rs`]
    const failure = this.#below(4) === 0 ? `\nerror[E0308]: mismatched types in ${file_path}\n[exit code: 101]` : ''
    const lines = this.#cut(CODE, 60_000).split('\n').map((text, at) => ({ number: at + 1, text }))
    const [oldText, newText] = [this.#cut(CODE, 2000), this.#cut(CODE, 4000)]
    /** A tool, its arguments, its output, and what dsh keeps for display. @type {[string, object, string, object?][]} */
    const uses = [
      ['read', { file_path }, lines.map(({ number, text }) => `${number}: ${text}`).join('\n'), { path: file_path, offset: 1, lines }],
      ['bash', { command: `cargo test case_${this.#below(500)}`, description: 'Run the tests' }, this.#cut(CODE, 16_000) + failure],
      ['edit', { file_path, old_string: oldText, new_string: newText }, 'The file has been updated.', { diffs: [{ path: file_path, oldText, newText }] }],
    ]
    const [name, args, output, meta] = uses[this.#below(uses.length)]
    const call = { name, arguments: JSON.stringify(args) }
    this.#reply([reasoning, { type: 'tool-call', id, ...call }], 'tool-calls')
    this.#add('tool/call', { ...this.#at, callId: id, ...call })
    this.#flush()
    const result = { toolCallId: id, content: [{ type: 'text', text: output }], isError: false }
    const body = this.#version === 4 ? { role: 'tool', ...result } : { role: 'user', content: [{ type: 'tool-result', ...result }] }
    const message = { source: { kind: 'tool', callId: id }, ...body, id: crypto.randomUUID() }
    this.#add('tool/result', { ...this.#at, message, meta }, { sourceEventSeqs: [this.#seq - 1], surfaceOp: 'append' })
  }

  /**
   * @param {{ type: string, text?: string, id?: string, name?: string, arguments?: string }[]} content
   * @param {string} kind
   */
  #reply(content, kind) {
    const [first, isEmbedded, usage] = [this.#seq, this.#version === 4, { inputTokens: this.#below(90_000), outputTokens: this.#below(2000) }]
    /** @type {object[]} */
    const stream = []
    /** @param {object} chunk */
    const single = chunk => (isEmbedded ? stream.push({ type: 'chunk', time: this.#time, chunk }) : this.#add('assistant/chunk', { ...this.#at, chunk }))
    for (const [index, { type, text, id, name, arguments: args }] of content.entries()) {
      single({ type: 'block-start', index, blockType: type })
      const tokens = (text ?? args ?? '').match(/\p{Script=Han}{1,2}|\s*\w{1,8}|\s*\S|\s+/gu) ?? []
      while (tokens.length > 0) {
        const deltas = tokens.splice(0, isEmbedded ? Infinity : TOKENS_PER_FRAME)
        const run = { index, dt: deltas.slice(1).map(() => this.#below(2) * this.#below(60)), ...(id ? { id, name, args: deltas } : { texts: deltas }) }
        if (isEmbedded) {
          stream.push({ type: `${type}-chunks`, time0: this.#time, ...run })
        } else {
          this.#pending.push({ type: `${type}-chunks`, seq0: this.#seq, time0: (this.#time += 200), data: { ...this.#at, ...run } })
          this.#seq += deltas.length
          this.#flush()
        }
      }
    }
    for (const [index, block] of content.entries()) single({ type: 'block-end', index, block })
    single({ type: 'usage', usage })
    single({ type: 'finish', reason: { kind } })
    const message = { role: 'assistant', content, source: { kind: 'model', ...ROUTE }, id: crypto.randomUUID() }
    const cited = isEmbedded ? {} : { sourceEventSeqs: Array.from({ length: this.#seq - first }, (_, at) => first + at) }
    this.#add('assistant/message', { ...this.#at, message, usage, ...(isEmbedded && { stream }) }, { ...cited, surfaceOp: 'append' })
  }
}
