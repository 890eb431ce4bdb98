// Usage: npm run typecheck
import { tool } from './lib/run.js'
import { buildAddon } from './lib/setup.js'

// The shim is checked against the types that the build generates from the Rust exports.
buildAddon({ debug: true })
tool('typescript', 'tsc', [])
// dsh supplies React 18, and from after 0.2.3 React 19.
for (const project of ['panel', 'panel/tsconfig.react19.json']) tool('typescript', 'tsc', ['--project', project])
