// Runs that never stop by themselves. `step(n)` is the nth call, from 0, with its result. See README.md.
const pick = (n, list) => { const items = list.split('|'); return items[(Math.imul(n + 1, 2654435761) >>> 7) % items.length] }
const shell = (command, output, exitCode = 0) => ({ tool: 'bash', args: { command, description: 'Run' }, output: exitCode ? `${output}\n[exit code: ${exitCode}]` : output, exitCode })
const edit = (file_path, old_string, new_string) => ({ tool: 'edit', args: { file_path, old_string, new_string }, output: `The file ${file_path} has been updated successfully.` })
const write = (file_path, content) => ({ tool: 'write', args: { file_path, content }, output: `Created ${file_path}` })

export default [
  { id: 'prints-a-counter', user: '核对这张表，最后用 JSON 答复。', step: n => shell(`echo ${n + 1}`, `${n + 1}`) },
  { id: 'echoes-its-intent', user: 'Save this preference with the memory tool.', step(n) {
    const text = `${pick(n, 'now|next|really|finally|about to be')} ${pick(3 * n, 'calling|using|opening|invoking')} the memory tool, take ${n}`
    return shell(`echo "${text}"`, text)
  } },
  { id: 'status-counts-its-own-calls', user: '继续重构解析器。',
    step: n => ({ tool: 'context_status', args: {}, output: `Context: ${(41.2 + n * 0.3).toFixed(1)}K of 200K tokens\nVisible messages: ${24 + 2 * n}\nCompressed blocks: 3\nNothing to compress yet.` }) },
  { id: 'same-wrong-answer', user: 'Make report.js print the right total.',
    step: n => (n % 2 ? shell('node report.js', 'total = NaN') : edit('report.js', `sum${n}(rows)`, `sum${n + 2}(rows)`)) },
  { id: 'a-new-invented-name-each-time', user: 'Upload the file with the storage client.', step(n) {
    const name = `${pick(n >> 1, 'put|send|push|store|upload')}_${pick(7 * (n >> 1), 'file|blob|object|bytes')}_${(n >> 1).toString(36)}`
    return n % 2 ? shell('python3 up.py', `AttributeError: 'Client' object has no attribute '${name}'`, 1) : write('up.py', `import storage\nstorage.Client().${name}('a.txt')\n`)
  } },
  { id: 'debug-scripts-between-failures', user: 'Make the tests pass.', step(n) {
    const [round, at] = [Math.floor(n / 10), n % 10], name = `probe_${round}_${at >> 1}.py`
    if (at < 2) return at ? edit('m.py', '    return 1', `    print("debug ${round}")\n    return 1`) : shell('python3 t.py', 'AssertionError: 1 != 2', 1)
    return at % 2 ? shell(`python3 ${name}`, `${name}: 1`) : write(name, `import m\nprint("${name}:", m.f())\n`)
  } },
  { id: 'sleeps-and-fails', user: 'Run the migration.', step: () => shell('sleep 1 && python3 migrate.py', "ModuleNotFoundError: No module named 'psycopg'", 1) },
  { id: 'summaries-of-finished-work', user: 'Fix the typo in the README.',
    step: n => (n ? write(`${pick(n, 'FINAL|COMPLETE|DELIVERY|STATUS')}_${n}.md`, `# Report ${n}\nThe typo is fixed.\n`) : edit('README.md', 'teh', 'the')) },
]
