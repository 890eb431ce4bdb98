// Usage: npm run build [-- [--debug] [flags of `napi build`, such as --target TRIPLE]]
import { buildAddon } from './lib/setup.js'

const args = process.argv.slice(2)
buildAddon({ debug: args.includes('--debug'), flags: args.filter(arg => arg !== '--debug') })
