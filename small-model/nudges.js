// What a small model answers on a retry, for each message that could follow a cut.
import { Dsh } from '../testkit/dsh.js'
import { startLlama, SYSTEM_PROMPT } from './llama.js'

/** @typedef {(task: string) => string | undefined} Wording */

/**
 * Lists and verse, in which this model tends to loop, each with words that an answer has.
 * @type {[task: string, topic: RegExp][]}
 */
const TASKS = [
  ['List the words that rhyme with cat.', /\b[bcfhmprs]at\b/i],
  ['Write a chant for a football team.', /team|football/i],
  ['List some good names for a dog.', /dog|max|buddy|luna/i],
  ['Name every animal in a zoo, separated by commas.', /lion|elephant|tiger|zebra|giraffe/i],
  ['Write a birthday song.', /birthday/i],
  ['List as many fruits as you can.', /apple|banana|orange/i],
  ['Write a lullaby with a chorus.', /sleep|dream|night|lullaby/i],
  ['Give me other words for happy.', /joy|cheer|glad|content|delight|elated/i],
]
const SEEDS = [1, 2]
/** What the model's makers recommend. */
const SAMPLING = { temperature: 0.2, top_p: 0.9 }
/** Enough to tell the outcomes apart. */
const OUTPUT_CAP = 120
const OUTCOMES = /** @type {const} */ (['answer', 'repetition', 'echo', 'other'])
/** This many words in a row make a phrase. */
const PHRASE_WORDS = 4
/** A reply that holds one phrase this often repeats itself. */
const MOST_COPIES = 4

/** The breaker's own message, from a scripted run. */
async function presentNudge() {
  const dsh = await Dsh.withBackstop()
  const { requests } = await dsh.run('Say hello.', { agent: [{ loop: 'Hello again. ', channel: 'text' }, 'Hello.'], aside: ['yes'] })
  return requests.agent[1].last
}

/** @param {string} text */
function phrasesOf(text) {
  const words = text.toLowerCase().match(/\p{L}+/gu) ?? []
  return words.slice(PHRASE_WORDS - 1).map((_, at) => words.slice(at, at + PHRASE_WORDS).join(' '))
}

/**
 * @param {string} reply
 * @param {typeof TASKS[0]} task
 * @param {string} message
 * @returns {typeof OUTCOMES[number]}
 */
function outcomeOf(reply, [task, topic], message) {
  const phrases = phrasesOf(reply)
  const ofMessage = phrasesOf(message.replace(task, ''))
  if (/backstop/i.test(reply) || phrases.some(phrase => ofMessage.includes(phrase))) return 'echo'
  if (phrases.some(phrase => phrases.filter(other => other === phrase).length >= MOST_COPIES)) return 'repetition'
  return topic.test(reply) && !/sorry, but/i.test(reply) ? 'answer' : 'other'
}

/**
 * @param {string} url
 * @param {string[]} said The user's messages.
 * @param {number} seed
 * @returns {Promise<string>}
 */
async function replyTo(url, said, seed) {
  const messages = [{ role: 'system', content: SYSTEM_PROMPT }, ...said.map(content => ({ role: 'user', content }))]
  const response = await fetch(`${url}/chat/completions`, { method: 'POST', body: JSON.stringify({ messages, seed, max_tokens: OUTPUT_CAP, ...SAMPLING }) })
  if (!response.ok) throw new Error(`llama-server answered ${response.status}: ${await response.text()}`)
  return /** @type {any} */ (await response.json()).choices[0].message.content
}

const present = await presentNudge()
const PLEA = 'Your last reply kept repeating itself and was discarded. Please try again, and say each thing once unless I asked for repetition.'
/** @type {Record<string, Wording>} */
const WORDINGS = {
  'no message': () => undefined,
  "the breaker's message": () => present,
  'that, then the request': task => `${present} The user's request:\n\n${task}`,
  'a plea': () => `[Backstop] ${PLEA}`,
  'the plea without its tag': () => PLEA,
}

// Side by side, the tasks take little longer than one.
const llama = await startLlama(process.argv.slice(2), TASKS.length)
/** @type {Record<string, Record<string, number>>} */
const table = {}
for (const [name, wording] of Object.entries(WORDINGS)) {
  console.log(`\n${name}: ${JSON.stringify(wording('REQUEST') ?? '')}`)
  const counts = (table[name] = Object.fromEntries(OUTCOMES.map(outcome => [outcome, 0])))
  for (const seed of SEEDS) {
    const tries = TASKS.map(async task => {
      const message = wording(task[0])
      const reply = await replyTo(llama.url, message ? [task[0], message] : [task[0]], seed)
      const outcome = outcomeOf(reply, task, message ?? '')
      counts[outcome]++
      return `  ${outcome.padEnd(11)}${JSON.stringify(reply)}`
    })
    console.log((await Promise.all(tries)).join('\n'))
  }
}
await llama.close()
console.table(table)
