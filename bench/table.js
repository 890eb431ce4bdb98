/**
 * Prints a markdown table whose first column names the row and whose others hold figures.
 * @param {string[]} head
 * @param {(string | number)[][]} rows
 */
export function printTable(head, rows) {
  /** @param {(string | number)[]} cells */
  const line = cells => `| ${cells.map(cell => cell.toLocaleString('en')).join(' | ')} |`
  console.log([line(head), `|---|${'--:|'.repeat(head.length - 1)}`, ...rows.map(line), ''].join('\n'))
}

/** @type {(values: number[]) => number} */
export const median = values => values.toSorted((a, b) => a - b)[values.length >> 1]
