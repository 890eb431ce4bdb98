// Usage: npm run build [-- [--debug] [flags of `napi build`, such as --target TRIPLE]]
import { buildAddon } from './lib/setup.js'

// npm 10 runs `prepare` even for `npm pack --ignore-scripts`, which would replace the binary that is to be packed.
if (process.env.npm_command === 'pack' && process.env.npm_config_ignore_scripts === 'true') process.exit()

const args = process.argv.slice(2)
buildAddon({ debug: args.includes('--debug'), flags: args.filter(arg => arg !== '--debug') })
