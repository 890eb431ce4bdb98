// llama.cpp's server on loopback, and what it says of its own work.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { until } from '../testkit/until.js'

/** @typedef {{ id_task?: number, is_processing: boolean, params?: { max_tokens: number }, next_token?: { n_decoded: number }[] }} Slot */

/** dsh's own prompt and tools would take a small model's whole context. */
export const SYSTEM_PROMPT = 'You are a helpful assistant.'
/** The model's whole context, which the slots divide between them. */
const CONTEXT_TOKENS = 8192
/** About the time of one token. */
const POLL_MS = 20

/**
 * It decodes greedily unless a request sets a temperature, so that a loop comes on every run.
 * @param {string[]} paths The server's program, and the model's file.
 * @param {number} slots
 */
export async function startLlama([program, model], slots) {
  const size = ['--threads', '1', '--parallel', `${slots}`, '--ctx-size', `${CONTEXT_TOKENS}`]
  const child = spawn(program, ['--model', model, '--host', '127.0.0.1', '--port', '0', '--temp', '0', ...size], { stdio: ['ignore', 'ignore', 'pipe'] })
  process.on('exit', () => child.kill('SIGKILL'))
  let log = ''
  child.stderr.setEncoding('utf8').on('data', text => (log += text))
  const closed = once(child, 'close')
  const url = await until(() => {
    if (child.exitCode !== null) throw new Error(`llama-server ended before it was ready:\n${log}`)
    return /listening on (http:\S+)/.exec(log)?.[1]
  })

  /** @returns {Promise<Slot[]>} */
  const readSlots = async () => /** @type {Slot[]} */ (await (await fetch(`${url}/slots`)).json())

  return {
    url: `${url}/v1`,

    /**
     * The tasks that the server ran during `work`, in order. It returns only when every slot is idle again.
     * @template T
     * @param {Promise<T>} work
     */
    async watch(work) {
      const earlier = new Set((await readSlots()).map(slot => slot.id_task))
      /** @type {Map<number | undefined, { cap?: number, tokens: number }>} */
      const seen = new Map()
      const ended = work.then(() => true)
      for (let isOver = false; !isOver; ) {
        const hasEnded = await Promise.race([ended, sleep(POLL_MS, false)])
        const now = await readSlots()
        for (const { id_task: id, params, next_token: progress } of now) {
          if (!earlier.has(id)) seen.set(id, { cap: params?.max_tokens, tokens: progress?.[0].n_decoded ?? 0 })
        }
        isOver = hasEnded && !now.some(slot => slot.is_processing)
      }
      const tasks = [...seen].map(([id, task]) => ({ ...task, wasCancelled: new RegExp(`cancel task, id_task = ${id}\\b`).test(log) }))
      return { result: await work, tasks }
    },

    close() {
      child.kill()
      return closed
    },
  }
}
