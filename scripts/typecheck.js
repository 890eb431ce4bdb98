// Usage: npm run typecheck [-- --no-build]
import { parseArgs } from 'node:util'
import { tool } from './lib/run.js'
import { buildAddon } from './lib/setup.js'

const { values } = parseArgs({ options: { 'no-build': { type: 'boolean' } } })

// The shim is checked against the types that the build generates from the Rust exports.
if (!values['no-build']) buildAddon({ debug: true })
tool('typescript', 'tsc', [])
// dsh supplies React 18, and from after 0.2.3 React 19.
for (const project of ['panel', 'panel/tsconfig.react19.json']) tool('typescript', 'tsc', ['--project', project])
