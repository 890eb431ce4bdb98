// Opens the demo's panel.
import { spawn } from 'node:child_process'

/**
 * Only for someone at a terminal. If no browser opens, the address has been printed.
 * @param {string} url
 */
export function openInBrowser(url) {
  const opener = process.platform === 'darwin' ? 'open' : process.platform === 'win32' ? 'explorer' : 'xdg-open'
  if (process.stdout.isTTY) spawn(opener, [url], { stdio: 'ignore', detached: true }).on('error', () => {}).unref()
}
