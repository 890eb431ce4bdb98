/** Long enough for the browser to have started on the file. */
const KEPT_MS = 60_000

export function download(name: string, pieces: string[]): void {
  const link = Object.assign(document.createElement('a'), { download: name, href: URL.createObjectURL(new Blob(pieces)) })
  link.click()
  setTimeout(() => URL.revokeObjectURL(link.href), KEPT_MS)
}
