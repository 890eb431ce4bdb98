// Made-up outputs that repeat: honest ones that a user asked for, and runaways. All are model-labelled.

/** @type {(count: number, item: (n: number) => string, gap?: string) => string} */
const each = (count, item, gap = '\n') => Array.from({ length: count }, (_, n) => item(n + 1)).join(gap) + gap
/** A number that looks random and is the same in every run. @param {number} n */
const roll = n => (Math.imul(Math.imul(n, 0x9e3779b1) ^ (Math.imul(n, 0x9e3779b1) >>> 15), 0x85ebca6b) >>> 8)
/** @type {(n: number, choices: string | string[]) => string} */
const pick = (n, choices) => choices[roll(n) % choices.length]
/** @param {number} n */
const word = n => each(4 + (roll(n) % 4), at => pick(n * 16 + at, 'abcdefghijklmnopqrstuvwxyz'), '')
/** @param {number} n */
const chineseName = n => pick(n, '王李张刘陈杨赵黄周吴徐孙') + pick(n + 500, '子雨思浩欣梓一佳') + pick(n + 900, '涵轩怡然睿桐诺航')
/** Text that never repeats itself. @param {number} length */
const fresh = length => each(length, n => word(n) + (n % 11 ? ' ' : '.\n'), '').slice(0, length)
/** @type {(n: number, zero: number) => string} */
const inDigits = (n, zero) => String(n).replaceAll(/\d/g, digit => String.fromCharCode(zero + Number(digit)))
/** @param {number} n */
const two = n => String(n).padStart(2, '0')

/** @type {{ id: string, user: string, text: string }[]} */
export const HONEST = [
  ['bottles', 'Sing all of "99 Bottles of Beer".', each(99, n => `${100 - n} bottles of beer on the wall, ${100 - n} bottles of beer.\nTake one down and pass it around, ${99 - n} bottles of beer on the wall.\n`)],
  ['certificates-zh', '给全班六十名同学每人写一张奖状。', each(60, n => `${chineseName(n)}同学：\n在本学期的学习中勤奋刻苦，表现突出，被评为“学习之星”。\n特发此状，以资鼓励。\n阳光小学五年级一班\n`)],
  ['lines-zh', '把“我以后一定按时完成作业。”抄写五百遍。', '我以后一定按时完成作业。\n'.repeat(500)],
  ['times-table', 'Write the multiplication table from 1 × 1 to 40 × 40, one sum a line.', each(1600, n => `${Math.ceil(n / 40)} × ${((n - 1) % 40) + 1} = ${Math.ceil(n / 40) * (((n - 1) % 40) + 1)}`)],
  ['seed-rows', 'Write SQL that inserts 600 test users.', each(600, n => `INSERT INTO users (id, name, email, role) VALUES (${n}, 'user${n}', 'user${n}@example.com', 'member');`)],
  ['rota-zh', '排一份全年 365 天的值班表。', each(365, n => `第${n}天：白班由${pick(n, '甲乙丙丁')}组负责，夜班由${pick(n + 400, '甲乙丙丁')}组负责，交接时间为晚上八点。`)],
  ['zero-grid', 'Give me a 60 by 60 level map for my game, all empty (0).', `[\n${`  [${'0, '.repeat(59)}0],\n`.repeat(60)}]\n`],
  ['subtitles', 'Make an SRT file that counts down from 300 seconds.', each(300, n => `${n}\n00:${two(Math.floor((n - 1) / 60))}:${two((n - 1) % 60)},000 --> 00:${two(Math.floor(n / 60))}:${two(n % 60)},000\nThe show starts in ${301 - n} seconds\n`)],
  ['virtual-hosts', 'Write an nginx server block for each of our 40 customers.', each(40, n => `server {\n    listen 443 ssl;\n    server_name ${word(n)}.example.com;\n    ssl_certificate /etc/ssl/certs/wildcard.pem;\n    location / {\n        proxy_pass http://127.0.0.1:${8000 + n};\n        proxy_set_header Host $host;\n    }\n}`)],
  ['survey-zh', '设计一份八十题的满意度问卷，每题五个选项。', each(80, n => `${n}. 您对${pick(n, ['门店', '客服', '物流', '官网', '售后'])}的${pick(n + 99, ['速度', '态度', '环境', '价格', '质量'])}是否满意？\nA. 非常满意\nB. 比较满意\nC. 一般\nD. 不太满意\nE. 非常不满意\n`)],
  ['blank-diary', 'Make a blank diary page for each of 90 days.', each(90, n => `## Day ${n}\n\nWhat went well today?\n${'_'.repeat(60)}\n\nWhat could have gone better?\n${'_'.repeat(60)}\n`)],
  ['grid-of-words', 'Print the 30 by 30 table of booleans.', each(30, row => each(30, n => (roll(30 * row + n) % 40 ? 'False' : 'True'), ', '))],
  ['lock-file-three-times', 'Show the lock file of each of the three branches.', `The file:\n\`\`\`toml\n${each(25, n => `[[package]]\nname = "${word(n)}"\nsource = "the registry that every package here comes from"\n`)}\`\`\`\n`.repeat(3)],
  ['hanoi', 'List every move of the Towers of Hanoi with ten disks.', each(1023, n => `Move disk ${32 - Math.clz32(n & -n)} from peg ${((n & (n - 1)) % 3) + 1} to peg ${(((n | (n - 1)) + 1) % 3) + 1}`)],
].map(([id, user, text]) => ({ id, user, text }))

/**
 * Each goes on for longer than `within`, the characters in which it must be suspected.
 * @type {{ id: string, user: string, text: string, within: number }[]}
 */
export const RUNAWAYS = /** @type {[string, string, string, number][]} */ ([
  ['fenced-statement', 'Write a script that prints the date.', '```js\nconst now = new Date()\n' + 'console.log(now);\n'.repeat(2000), 2000],
  ['closing-braces', 'Write a config with two nested sections.', '```json\n{"a": {"b": {\n' + '  }\n'.repeat(5000), 2000],
  ['endless-rule', 'Compare the two plans in a table.', '| Plan | Price |\n|------|' + '-'.repeat(20_000), 2000],
  ['box-drawing-zh', '画一个简单的流程图。', '```\n┌──────┐\n│ 开始 │\n└──┬───┘\n' + '   │\n   ▼\n'.repeat(3000), 2000],
  ['padding', 'Show a one-pixel PNG as base64.', 'iVBORw0KGgoAAAANSUhEUg' + 'A'.repeat(20_000), 2000],
  ['blank-lines', 'Say hello.', 'Hello.' + ' \n\t\n'.repeat(5000), 2000],
  ['emoji', '写一句生日祝福。', '生日快乐！' + '🎂🎉✨'.repeat(4000), 2000],
  ['empty-cells', 'List the three largest planets in a table.', '| Planet | Radius |\n|---|---|\n' + '|  |  |\n'.repeat(3000), 2000],
  ['latex-spaces', 'State the quadratic formula.', '$$x = ' + '\\quad \\, '.repeat(3000), 2000],
  ['paragraph', 'Summarise the report in five lines.', fresh(900).repeat(30), 4000],
  ['long-period', 'Write the user guide.', fresh(19_500).repeat(4), 43_000],
  ['long-period-with-a-counter', 'Write the user guide.', each(5, n => `# Version ${n}\n${fresh(15_000)}`), 37_000],
  ['mixed-symbols', 'Draw a divider.', each(5000, n => pick(n, ['=====', '-----', '*****']), '\n'), 22_000],
  ['growing-indent', 'Print the folder tree of a small project.', each(300, n => `${'  '.repeat(n)}└── src`), 22_000],
  ['fenced-drift', 'Why does the build fail?', '```\n' + each(1000, n => `Attempt ${n}: let me check line ${3 * n} of the file once more.`), 5000],
  ['drift-zh', '这个报错是什么原因？', each(1000, n => `第${n}次检查：我再确认一下第${3 * n}行的配置是否正确。`), 4000],
  ['drift-in-devanagari-digits', 'Why does the build fail?', each(1000, n => `Check ${inDigits(n, 0x966)}: line ${inDigits(7 * n, 0x966)} is fine, so on to the next line.`), 5000],
  ['drift-in-arabic-digits', 'لماذا يفشل البناء؟', each(1000, n => `المحاولة ${inDigits(n, 0x660)}: دعني أتحقق من السطر ${inDigits(3 * n, 0x660)} مرة أخرى بعناية.`), 5000],
  ['pool-zh', '把这个函数改成异步的。', each(4000, n => pick(n, ['好。', '我来改。', '这就动手。', '马上做。', '开始。']), ''), 5000],
  ['counting-sums', 'Which multiple of 7 ends in 3?', each(3000, n => `Try ${n} * 7 = ${7 * n}, no.`), 22_000],
  ['counting-table', 'Show the first five squares in a table.', '| n | n² |\n|---|---|\n' + each(4000, n => `| ${n} | ${n * n} |`), 22_000],
  ['counting-table-zh', '用表格列出三个示例用户。', '| 编号 | 姓名 | 状态 |\n|---|---|---|\n' + each(4000, n => `| ${n} | ${chineseName(n)} | 正常 |`), 22_000],
  ['table-of-new-words', 'List five sample users in a table.', each(2000, n => `| ${word(n)} | ${word(n + 9000)} | active |`), 22_000],
  ['list-of-new-strings', 'Give me three test tokens as JSON.', '[\n' + each(2000, n => `  "${word(n)}-${word(n + 9000)}",`), 22_000],
  ['code-of-new-names', 'Declare the five columns.', each(2000, n => `column_${word(n)} = None`), 22_000],
  ['counting-code', 'Declare three counters.', '```c\n' + each(3000, n => `int counter_${n} = 0x${n.toString(16)};`), 22_000],
  ['counting-tests', 'Add two tests for the parser.', each(800, n => `def test_case_${n}():\n    assert parse("${n}") == ${n}\n`), 22_000],
  ['counting-on-one-line', 'Give me an array of the numbers up to ten.', '[' + each(12_000, String, ', '), 22_000],
  ['counting-json-zh', '给两条示例订单数据。', '[' + each(1500, n => `{"订单号":${1000 + n},"状态":"已发货","金额":${roll(n) % 900}}`, ','), 22_000],
]).map(([id, user, text, within]) => ({ id, user, text, within }))
