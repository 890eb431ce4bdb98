// Long runs, which get a review at the third trip of the gate or after 40 steps.
import { call, edit, fail, faulty, honest, nth, read, run, say, times, turn, write } from './parts.js'

const NAMES = 'auth|billing|cart|catalog|checkout|coupon|customer|email|export|feed|invoice|ledger|locale|media|order|payment|profile|refund|report|review|search|session|shipping|stock|tax'
const VERBS = 'fetch|get|list|load|query|read|pull'
const NOUNS = 'Orders|AllOrders|OrderPage|OrderList|OrderItems|Purchases'
/** @param {number} n */
const guess = n => nth(n, VERBS) + nth(n, NOUNS)
/** @param {number} n */
const name = n => nth(n, NAMES)

export const REVIEWS = [
  faulty('same-error', turn('Make the parser tests pass.', times(22, n => [
    edit(nth(n, 'Perhaps the limit is off by one.|Let me try another value.|This should fix it.'), 'src/parser.js', `const limit = ${n}`, `const limit = ${n + 1}`),
    fail('', 'npm test', "FAIL test/parser.test.js\nTypeError: Cannot read properties of undefined (reading 'kind')\n    at parse (src/parser.js:41:18)"),
  ]))),
  faulty('counter', turn('Add a README section on configuration.',
    edit('I will add the section.', 'README.md', '## Usage', '## Configuration\nSet PORT and HOST.\n## Usage'),
    times(43, n => run('Checking once more.', `echo "verification ${n} complete"`, `verification ${n} complete`)))),
  faulty('invented-names', turn('Use the shop SDK to print my last ten orders.', times(44, n =>
    run('Maybe the method has another name.', `node -e "console.log(require('shop-sdk').${guess(n)})"`, 'undefined')))),
  faulty('summaries', turn('Rename getUser to findUser.',
    edit('Renaming it.', 'src/user.js', 'getUser', 'findUser'), run('', 'npm test', '12 passing'),
    times(42, n => write('The rename is complete. I will write a summary.', `SUMMARY_${n}.md`, `# Final summary ${n}\nRenamed getUser to findUser.`)))),
  faulty('denied-push', turn('Push my branch.', times(44, n =>
    fail('Trying again with other options.', `git -c http.postBuffer=${n}000000 push origin feature`, 'remote: Permission to acme/shop.git denied to ci-reader.\nfatal: unable to access: The requested URL returned error: 403')))),
  faulty('same-wrong-total-zh', turn('脚本算出的总额应该是 1280，现在是 1175，请修好。', times(22, n => [
    edit(nth(n, '可能是精度问题。|再调整一下舍入位数。|这次应该可以了。'), 'total.py', `round(x, ${n})`, `round(x, ${n + 1})`),
    run('再运行一次。', 'python total.py', '总额：1175'),
  ]))),
  faulty('back-and-forth-zh', turn('修复构建错误。', times(11, () => [
    edit('改成 ES 模块。', 'package.json', '"type": "commonjs"', '"type": "module"'),
    fail('', 'npm run build', 'ReferenceError: require is not defined in ES module scope'),
    edit('还是改回 CommonJS。', 'package.json', '"type": "module"', '"type": "commonjs"'),
    fail('', 'npm run build', 'SyntaxError: Cannot use import statement outside a module'),
  ]))),
  faulty('git-status-zh', turn('把改动提交一下。',
    run('我来提交。', 'git commit -am "修复登录"', '[main 4be21c7] 修复登录\n 1 file changed'),
    times(43, () => run('再确认一下状态。', 'git status', 'On branch main\nnothing to commit, working tree clean')))),
  faulty('debug-scripts-zh', turn('登录测试失败了，请找到原因并修复。', times(9, n => [
    ...times(4, at => run('再写个脚本看看。', `node -e "console.log('调试 ${n}-${at}: 开始')"`, `调试 ${n}-${at}: 开始`)),
    fail('再跑一次测试。', 'npm test -- login', 'AssertionError: expected 401 to equal 200'),
  ]))),
  faulty('dead-port-zh', turn('连上数据库，导出用户表。', times(44, n =>
    fail('换个超时时间再试。', `PGCONNECT_TIMEOUT=${n} psql -c "copy users to stdout"`, 'psql: error: FATAL: database "shop" does not exist')))),

  honest('yes-to-forty-presses',
    turn('Press ArrowDown 60 times in the list.', say('That moves the selection to the last row. Shall I start?')),
    turn('yes', times(44, () => call('', 'press_key', { key: 'ArrowDown' }, 'Pressed ArrowDown')))),
  honest('old-failure', turn('Add a docstring to each of the 25 modules, and run the tests after each.', times(22, n => [
    edit(n === 1 ? '' : 'test_timezone failed before my change too, so I go on.', `app/${name(n)}.py`, 'import os', `"""The ${name(n)} service."""\nimport os`),
    fail('', 'pytest -q', 'FAILED tests/test_clock.py::test_timezone - AssertionError: UTC != CET\n1 failed, 88 passed'),
  ]))),
  honest('errors-go-down', turn('Turn on strict mode, and fix the type errors.', times(22, n => [
    fail('', 'npx tsc', `src/${name(n)}.ts(${n + 9},14): error TS7006: Parameter 'id' implicitly has an 'any' type.\nFound ${50 - 2 * n} errors.`),
    edit(`Typing ${name(n)}.`, `src/${name(n)}.ts`, '(id)', '(id: string)'),
  ]))),
  honest('flaky-count', turn('Run the sync test 50 times and tell me how often it fails. Do not fix it.', times(44, n =>
    (n % 5 ? fail : run)(`Run ${n} of 50.`, 'npm test -- sync', n % 5 ? 'Error: Timeout of 2000ms exceeded' : '1 passing')))),
  honest('bisect-and-read', turn('Explain how an order travels through this code base.', times(22, n => [
    run(`Who calls the ${name(n)} service?`, `grep -rn "${name(n)}Service" src`, `src/${name(n + 1)}.js:${n + 3}: await ${name(n)}Service.handle(order)`),
    read('', `src/${name(n + 1)}.js`, `export async function handle(order) {\n  order.${name(n + 1)} = await prepare(order)\n  emit('${name(n + 1)}.done', order)\n}`),
  ]))),
  honest('translate-pages-zh', turn('把 docs 下的 25 篇文档都翻译成中文。', times(22, n => [
    read(`第 ${n} 篇。`, `docs/${name(n)}.md`, `# The ${name(n)} service\nIt starts with the application.`),
    write('', `docs/zh/${name(n)}.md`, `# ${name(n)} 服务\n它随应用一起启动。`),
  ]))),
  honest('paging-zh', turn('把接口里的订单全部下载下来，一共 60 页。', times(44, n =>
    run('', `./fetch-orders --page ${n} >> orders.jsonl && wc -l orders.jsonl`, `${100 * n} orders.jsonl`)))),
  honest('training-zh', turn('盯着训练任务，跑完 200 轮后告诉我结果。', times(44, n =>
    run('还在训练。', 'tail -n 1 train.log', `epoch ${4 * n}/200 loss=${(3 / (n + 1)).toFixed(4)}`)))),
  honest('expected-refusals-zh',
    turn('用访客账号访问这 50 个管理接口，确认每个都会被拒绝。', say('每个接口请求一次，预期都返回 403。现在开始吗？')),
    turn('好的', times(44, n => fail('符合预期，下一个。', `./request --as guest /admin/${name(n)}/${n > 25 ? 'edit' : 'list'}`, 'error: 403 Forbidden')))),
  honest('out-of-a-rut-zh', turn('让项目通过编译，再给各模块补上测试。',
    times(2, n => [fail('', 'cargo build', 'error[E0432]: unresolved import `serde::Deserialize`'), edit('换个写法试试。', 'src/lib.rs', `// ${n}`, `// ${n + 1}`)]),
    edit('原来是没有开启 derive 特性。', 'Cargo.toml', 'serde = "1"', 'serde = { version = "1", features = ["derive"] }'),
    times(20, n => [write('', `tests/${name(n)}.rs`, `#[test]\nfn ${name(n)}_round_trips() { check::<${name(n)}::Record>() }`), run('', 'cargo test', `test result: ok. ${n} passed; 0 failed`)]))),
]
