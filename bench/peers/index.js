// Fetches the peers into this package's node_modules, and gives each the shape of our detector.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { stripTypeScriptTypes } from 'node:module'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { npm, run } from '../../scripts/lib/run.js'

/** @typedef {{ push(delta: string): unknown }} Detector A truthy result is an alarm. */

/** @type {{ peers: Record<string, string> }} */
const { peers } = JSON.parse(readFileSync(join(import.meta.dirname, 'package.json'), 'utf8'))

/**
 * A folder for each peer and version, so that one is never fetched for the sake of another.
 * @param {string} name
 */
function homeOf(name) {
  const spec = `${name}@${peers[name]}`
  const cwd = join(import.meta.dirname, 'node_modules', spec.slice(1).replace(/[/@]/g, '-'))
  mkdirSync(cwd, { recursive: true })
  writeFileSync(join(cwd, 'package.json'), '{}')
  return { spec, cwd }
}

/** @returns {Promise<new (allRules: boolean) => Detector>} */
export async function ohMyPi() {
  const { spec, cwd } = homeOf('@oh-my-pi/pi-ai')
  const module = join(cwd, 'detector.mjs')
  if (!existsSync(module)) {
    // The package does not install under Node, and its detector needs none of its imports.
    const source = 'package/src/utils/thinking-loop.ts'
    npm(['pack', spec, '--loglevel=error'], { cwd, stdio: ['ignore', 'ignore', 'inherit'] })
    run('tar', ['-xzf', `${spec.slice(1).replace(/[/@]/g, '-')}.tgz`, source], { cwd })
    const typed = readFileSync(join(cwd, source), 'utf8').replace(/^import .*$/gm, '')
    writeFileSync(module, stripTypeScriptTypes(typed, { mode: 'transform' }))
  }
  return (await import(pathToFileURL(module).href)).ThinkingLoopDetector
}

/** @returns {Promise<() => Detector>} */
export async function geminiCli() {
  const name = '@google/gemini-cli-core'
  const { spec, cwd } = homeOf(name)
  const module = join(cwd, 'node_modules', name, 'dist/src/services/loopDetectionService.js')
  if (!existsSync(module)) npm(['install', spec, '--ignore-scripts', '--loglevel=error'], { cwd })
  const { LoopDetectionService } = await import(pathToFileURL(module).href)
  const config = { getDisableLoopDetection: () => false, getUsageStatisticsEnabled: () => false }
  return () => {
    const service = new LoopDetectionService({ config })
    service.reset('bench')
    return { push: value => service.addAndCheck({ type: 'content', value }).count }
  }
}
