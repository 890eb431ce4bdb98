// Usage: node scripts/panel.js      Bundles panel/ into the one file that dsh's page loads. Every build runs it.
import { build } from 'esbuild'
import { ROOT } from './lib/run.js'

await build({
  absWorkingDir: ROOT,
  entryPoints: ['panel/index.tsx'],
  outfile: 'panel/dist/client.js',
  bundle: true,
  format: 'cjs',
  target: 'es2022',
  charset: 'utf8',
  minify: true,
  loader: { '.css': 'text' },
  external: ['react', 'react/jsx-runtime', '@deepseek-ai/dsh-client-ui-primitives'],
  // A throw from the factory, as for a package that a later dsh no longer supplies, would take down all of dsh's UI.
  banner: { js: "window.__ModuleLoader__.load({ id: 'dsh-backstop', factory: require => { const module = {}; try {" },
  footer: {
    js: "return module.exports } catch (error) { console.error('dsh-backstop: the panel did not load', error); return { apply() {} } } } })",
  },
})
