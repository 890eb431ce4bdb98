import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'

/**
 * The records of one of the corpus's gzipped JSON Lines files.
 * @param {string} corpusDir
 * @param {string} name
 * @returns {any[]}
 */
export function readCorpus(corpusDir, name) {
  const lines = gunzipSync(readFileSync(join(corpusDir, `${name}.jsonl.gz`))).toString().trimEnd().split('\n')
  return lines.map(line => JSON.parse(line))
}
