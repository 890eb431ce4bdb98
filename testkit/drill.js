// An addon built from a copy of the source, in which every export can be told to panic and allocations are counted.
// The source itself needs no hook for this, so a release cannot hold one.
import { execFileSync } from 'node:child_process'
import { appendFileSync, copyFileSync, cpSync, globSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { ROOT } from '../scripts/lib/run.js'
import { parseLines } from './record.js'

/** An `impl` block's opening, or an export that catches panics, up to the start of its body. */
const ITEM = /^impl (\w+) \{|^( *)#\[napi\(([^\]]*\bcatch_unwind\b[^\]]*)\)\]\s*pub fn (\w+)[^{]*\{/gm
const camelCase = name => name.replace(/_(\w)/g, (_, letter) => letter.toUpperCase())

/** Returns the addon's path, and the exports that catch panics, as `Class.method`. `name` keeps two builds apart. */
export function buildDrill(name) {
  const folder = join(ROOT, 'target', 'drills', name)
  const at = (...parts) => join(folder, ...parts)
  rmSync(folder, { recursive: true, force: true })
  for (const part of ['src', 'build.rs', 'Cargo.lock']) cpSync(join(ROOT, part), at(part), { recursive: true })
  writeFileSync(at('Cargo.toml'), readFileSync(join(ROOT, 'Cargo.toml'), 'utf8').replace('[lib]', `[lib]\nname = "drill_${name}"`))
  copyFileSync(new URL('drill.rs', import.meta.url), at('src', 'drill.rs'))
  appendFileSync(at('src', 'lib.rs'), 'pub mod drill;\n')

  const guarded = []
  for (const file of globSync('src/binding/**/*.rs', { cwd: folder })) {
    let owner
    const armed = readFileSync(at(file), 'utf8').replace(ITEM, (item, type, indent, options, method) => {
      owner = type ?? owner
      if (type) return item
      guarded.push(indent ? `${owner}.${options.includes('constructor') ? 'constructor' : camelCase(method)}` : camelCase(method))
      return `${item} crate::drill::enter("${guarded.at(-1)}");`
    })
    writeFileSync(at(file), armed)
  }

  const args = ['build', '--lib', '--quiet', '--message-format=json-render-diagnostics', '--target-dir', join(ROOT, 'target')]
  const { filenames } = parseLines(execFileSync('cargo', args, { cwd: folder, encoding: 'utf8', maxBuffer: Infinity })).findLast(line => line.filenames)
  copyFileSync(filenames.find(file => /\.(so|dylib|dll)$/.test(file)), at('drill.node'))
  return { path: at('drill.node'), guarded }
}
