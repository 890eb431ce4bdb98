// A model behind an OpenAI-style endpoint.
import { once } from 'node:events'
import http from 'node:http'
import https from 'node:https'
import { text } from 'node:stream/consumers'

/**
 * @import { Reply } from '../testkit/script.js'
 * @import { Prompt } from './play.js'
 */

/** Enough of an error's body to show its cause. */
const ERROR_CHARS = 300

/**
 * @param {NodeJS.ProcessEnv} env
 * @returns {(prompt: Prompt) => Promise<Reply>}
 */
export function endpoint({ OPINION_URL: base = '', OPINION_MODEL: model, OPINION_KEY: key }) {
  if (!/^https?:\/\//.test(base) || !model) {
    throw new Error('Set OPINION_URL to the address before /chat/completions, such as http://127.0.0.1:8080/v1, OPINION_MODEL to the name of the model, and OPINION_KEY if it needs a key.')
  }
  const url = `${base.replace(/\/+$/, '')}/chat/completions`
  const headers = { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) }

  return async ({ system, message, maxTokens }) => {
    const messages = [{ role: 'system', content: system }, { role: 'user', content: message }]
    const ask = (/** @type {string} */ cap) => post(url, headers, JSON.stringify({ model, messages, [cap]: maxTokens }))
    let { status, body } = await ask('max_tokens')
    // OpenAI's thinking models know the cap only by this name.
    if (status === 400 && body.includes('max_completion_tokens')) ({ status, body } = await ask('max_completion_tokens'))
    const choice = status === 200 && firstChoice(body)
    if (!choice) throw new Error(`OPINION_URL gave no completion, but status ${status}: ${(key ? body.replaceAll(key, '***') : body).slice(0, ERROR_CHARS)}`)
    return { text: choice.message?.content ?? '', finish: choice.finish_reason === 'length' ? 'length' : 'stop' }
  }
}

/**
 * Not `fetch`, which gives up after five minutes. A model on a CPU can take longer.
 * @param {string} url
 * @param {Record<string, string>} headers
 * @param {string} body
 */
async function post(url, headers, body) {
  const request = (url.startsWith('https:') ? https : http).request(url, { method: 'POST', headers }).end(body)
  const [response] = await once(request, 'response').catch(error => Promise.reject(new Error(`OPINION_URL does not answer: ${error.message || error.code}`)))
  return { status: response.statusCode, body: await text(response) }
}

/**
 * @param {string} body
 * @returns {{ message?: { content?: string }, finish_reason?: string } | undefined}
 */
function firstChoice(body) {
  try {
    return JSON.parse(body).choices[0]
  } catch {
    return undefined
  }
}
