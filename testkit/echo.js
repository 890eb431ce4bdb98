// A dsh plugin with one tool, `echo`, which returns or fails with `text` said `times` times, and ignores other arguments.

export const inject = ['tools']

export function apply(ctx) {
  ctx.tools.register({
    name: 'echo',
    description: 'Say a text back',
    parameters: { type: 'object' },
    output: { schema: {}, render: (_args, text) => [{ type: 'text', text }] },
    async execute({ text, times = 1, fails }) {
      if (fails) throw new Error(text.repeat(times))
      return text.repeat(times)
    },
  })
}
