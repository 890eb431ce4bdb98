// Loaded with `--import`, it makes a dsh in which the hook that RENAMED_HOOK names has another name, as a later dsh might.
import { registerHooks } from 'node:module'

const quoted = JSON.stringify(process.env.RENAMED_HOOK)

registerHooks({
  load(url, context, next) {
    const loaded = next(url, context)
    if (!url.includes('/@deepseek-ai/') || loaded.format !== 'module') return loaded
    return { ...loaded, source: Buffer.from(loaded.source).toString().replaceAll(quoted, `${quoted.slice(0, -1)}-renamed"`) }
  },
})
