import type { ReactNode } from 'react'

/** A name and its figures in each row. It scrolls sideways where it does not fit. */
export function Table({ heads, rows }: { heads: ReactNode[]; rows: ReactNode[][] }) {
  return (
    <div className="bs-table">
      <table aria-label={String(heads[0])}>
        <thead><tr>{heads.map((head, column) => <th key={column} scope="col">{head}</th>)}</tr></thead>
        <tbody>{rows.map((cells, row) => <tr key={row}>{cells.map((cell, column) => <td key={column}>{cell}</td>)}</tr>)}</tbody>
      </table>
    </div>
  )
}
