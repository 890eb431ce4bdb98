// Usage: npm run typecheck
import { tool } from './lib/run.js'
import { buildAddon } from './lib/setup.js'

// The shim is checked against the types that the build generates from the Rust exports.
buildAddon({ debug: true })
tool('typescript', 'tsc', [])
tool('typescript', 'tsc', ['--project', 'panel'])
