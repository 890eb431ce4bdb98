/** `/backstop`, wherever dsh has slash commands. */
import { safely } from './safety.js'

/**
 * @param {import('@deepseek-ai/cordis').Context} ctx
 * @param {import('./watches.js').Watches} watches
 */
export function registerCommand(ctx, watches) {
  /** @param {{ agent: import('@deepseek-ai/dsh-agent').Agent, rawInput: string }} invocation */
  const handler = ({ agent, rawInput }) =>
    safely(() => watches.open(agent).conversation.command(rawInput)) ?? {
      kind: 'error',
      text: "Backstop hit an internal fault; dsh's stderr has the cause.",
    }

  ctx.inject(['commands'], scope => {
    safely(() =>
      scope.get('commands').register({
        name: 'backstop',
        description: 'Show, pause or unlock Backstop here · 查看、暂停或解除本对话的 Backstop',
        input: { hint: '[off|on|unlock|help]' },
        handler,
      }),
    )
  })
}
