// Plays the scenarios in one `dsh web`, so that the panel has something to show.
import { spawn } from 'node:child_process'
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { Dsh, write } from '../__test__/support/dsh.js'
import { replyTo } from '../__test__/support/script.js'
import { startWeb } from '../__test__/support/web.js'

/** @import { Scenario } from './scenarios.js' */

const OFF_SCRIPT = 'This model is scripted and has no answer to that. Try /backstop, or open Backstop in the sidebar.'

/**
 * @param {Scenario[]} scenarios
 * @param {(title: string) => void} [onPlay]
 */
export async function playOnWeb(scenarios, onPlay) {
  const dsh = await Dsh.withBackstop({ profile: 'web' })
  /** @type {Scenario | undefined} */
  let playing
  const web = await startWeb(dsh, {
    agent: (request, index) => (playing ? replyTo(playing.agent, request, index) : OFF_SCRIPT),
    aside: (request, index) => replyTo((playing ?? scenarios[0]).aside ?? ['no'], request, index),
  })
  for (playing of scenarios) {
    const { title, task, files = {}, config } = playing
    const name = title.split(':')[0]
    onPlay?.(title)
    for (const [file, content] of Object.entries(files)) write(join(dsh.workspace, file), content)
    // What the defaults only record is played twice, to show a dry run beside the real thing.
    if (config) {
      await web.converse(task, { title: `${name} (dry run)` })
      write(dsh.settingsFile, JSON.stringify(config))
    }
    await web.converse(task, { title: name })
    rmSync(dsh.settingsFile, { force: true })
  }
  playing = undefined
  return web
}

/**
 * Only for someone at a terminal. If no browser opens, the address has been printed.
 * @param {string} url
 */
export function openInBrowser(url) {
  const opener = process.platform === 'darwin' ? 'open' : process.platform === 'win32' ? 'explorer' : 'xdg-open'
  if (process.stdout.isTTY) spawn(opener, [url], { stdio: 'ignore', detached: true }).on('error', () => {}).unref()
}
