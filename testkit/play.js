// Plays scenarios in a throwaway dsh.
import { join } from 'node:path'
import { Dsh, write } from './dsh.js'
import { LET_PASS, replyTo } from './script.js'
import { startWeb } from './web.js'

/** @import { Scenario } from './scenarios.js' */

/** @param {Scenario} scenario */
export function playWithout({ files, task, agent }) {
  return new Dsh({ files }).run(task, { agent })
}

/** @param {Scenario} scenario */
export async function playWith({ files, task, agent, aside, config }) {
  return (await Dsh.withBackstop({ files })).run(task, { agent, aside, config })
}

const OFF_SCRIPT = 'This model is scripted and has no answer to that. Try /backstop, or open Backstop in the sidebar.'

/**
 * Plays them all in one `dsh web`, so that the panel has something to show.
 * @param {Scenario[]} scenarios
 * @param {(title: string) => void} [onPlay]
 */
export async function playOnWeb(scenarios, onPlay) {
  const dsh = await Dsh.withBackstop({ profile: 'web' })
  /** @type {Scenario | undefined} */
  let playing
  const web = await startWeb(dsh, {
    agent: (request, index) => (playing ? replyTo(playing.agent, request, index) : OFF_SCRIPT),
    aside: (request, index) => replyTo((playing ?? scenarios[0]).aside ?? [LET_PASS], request, index),
  })
  for (playing of scenarios) {
    const { title, task, files = {}, config } = playing
    const name = title.split(':')[0]
    onPlay?.(title)
    for (const [file, content] of Object.entries(files)) write(join(dsh.workspace, file), content)
    // What the defaults only record is played twice, to show a dry run beside the real thing.
    if (config) {
      await web.converse(task, { title: `${name} (dry run)` })
      await web.panel('save', { revision: 'absent', changes: config })
    }
    await web.converse(task, { title: name })
    if (config) await web.forgetSettings()
  }
  playing = undefined
  return web
}
