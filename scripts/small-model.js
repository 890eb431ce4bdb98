// Usage: npm run try:small-model [-- --only cuts|nudges] [--no-build]
import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { ROOT, run } from './lib/run.js'
import { buildAddon, DSH_PACKAGE, installDependencies, nodeForDsh } from './lib/setup.js'

const REPOSITORY = 'HuggingFaceTB/SmolLM2-135M-Instruct'
const PYTHON_PACKAGES = ['gguf==0.19.0', 'huggingface_hub', 'safetensors']
const PARTS = ['cuts', 'nudges']
const CACHE = join(ROOT, '.cache', 'small-model')
const isWindows = process.platform === 'win32'

/** @param {string} program */
const isInstalled = program => !spawnSync(program, ['--version'], { stdio: 'ignore' }).error

/** llama.cpp's server: the one on the PATH, or else one from conda-forge. */
function llamaServer() {
  if (isInstalled('llama-server')) return 'llama-server'
  const folder = join(CACHE, 'llama.cpp')
  const program = join(folder, isWindows ? 'Library/bin/llama-server.exe' : 'bin/llama-server')
  if (existsSync(program)) return program
  const installer = ['micromamba', 'mamba', 'conda'].find(isInstalled)
  if (!installer) fail("This needs llama.cpp's llama-server on the PATH, or micromamba, mamba or conda to install it.")
  run(installer, ['create', '--yes', '--quiet', '--prefix', folder, '--override-channels', '--channel', 'conda-forge', 'llama.cpp=*=cpu*'])
  return program
}

function modelFile() {
  const file = join(CACHE, 'model.gguf')
  if (existsSync(file)) return file
  console.log(`Downloading ${REPOSITORY} (270 MB) and converting it.`)
  const folder = join(CACHE, 'python')
  const python = join(folder, isWindows ? 'Scripts/python.exe' : 'bin/python')
  run(isWindows ? 'python' : 'python3', ['-m', 'venv', folder])
  run(python, ['-m', 'pip', 'install', '--quiet', ...PYTHON_PACKAGES])
  run(python, ['small-model/convert.py', REPOSITORY, join(CACHE, 'download'), file])
  return file
}

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(message)
  process.exit(2)
}

const { values } = parseArgs({ options: { only: { type: 'string' }, 'no-build': { type: 'boolean' } } })
if (values.only && !PARTS.includes(values.only)) fail(`--only takes ${PARTS.join(' or ')}, not "${values.only}".`)

const llama = [llamaServer(), modelFile()]
if (!values['no-build']) buildAddon({ debug: true })
installDependencies(DSH_PACKAGE)
for (const part of values.only ? [values.only] : PARTS) run(nodeForDsh(), [`small-model/${part}.js`, ...llama])
