// What replay is measured against: a plain script that only decompresses and parses the logs in a folder.
import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { zstdDecompressSync } from 'node:zlib'

const folder = process.argv[2]
let turns = 0
for (const file of globSync('**/*.jsonl.zstd', { cwd: folder })) {
  const bytes = readFileSync(join(folder, file))
  // Older releases of Node unpack one frame a call.
  for (let at = 0; at < bytes.length; ) {
    const { buffer, engine } = /** @type {any} */ (zstdDecompressSync(bytes.subarray(at), { info: true }))
    at += engine.bytesWritten
    // Line by line, since a large log is more than one string can hold.
    for (let start = 0, end; (end = buffer.indexOf(10, start)) >= 0; start = end + 1) {
      if (JSON.parse(buffer.toString('utf8', start, end)).type === 'turn/end') turns++
    }
  }
}
console.log(JSON.stringify({ turns }))
