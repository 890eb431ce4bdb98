// Chromium, driven by the Playwright of the whole-dsh package.
import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { delimiter, join } from 'node:path'
import { DSH_PACKAGE } from '../scripts/lib/setup.js'
import { PATIENCE_MS } from './until.js'

const NAMES = ['chromium', 'chromium-browser', 'google-chrome']
const USUAL_PLACES = ['/Applications/Google Chrome.app/Contents/MacOS/Google Chrome', 'C:/Program Files/Google/Chrome/Application/chrome.exe']

const onPath = (process.env.PATH ?? '').split(delimiter).flatMap(folder => NAMES.map(name => join(folder, name)))
const executablePath = (process.env.CHROMIUM ? [process.env.CHROMIUM] : [...onPath, ...USUAL_PLACES]).find(existsSync)

/** Why nothing can run in a browser here, if that is so. */
export const NO_BROWSER = executablePath ? undefined : 'no Chromium was found: install it, or set CHROMIUM to its path'

export function launch() {
  if (NO_BROWSER) throw new Error(NO_BROWSER)
  const { chromium } = createRequire(join(DSH_PACKAGE, 'package.json'))('playwright-core')
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] })
}

/**
 * A tab with storage of its own, not yet at any address. `errors` gathers what its scripts throw.
 * @param {any} browser
 * @param {object} [options] Playwright's, such as `locale`, `colorScheme` and `viewport`.
 */
export async function newTab(browser, options) {
  const page = await browser.newPage({ locale: 'en-US', viewport: { width: 1280, height: 900 }, ...options })
  page.setDefaultTimeout(PATIENCE_MS)
  page.errors = []
  page.on('pageerror', (/** @type {Error} */ error) => page.errors.push(error.message))
  return page
}

/**
 * Opens the page from the sidebar, at one of its parts. It is a dialog on dsh 0.1, and from 0.2 on a page of dsh's own kind.
 * @param {any} page
 * @param {string} [part]
 */
export async function openPanel(page, part) {
  await page.getByRole('button', { name: 'Backstop', exact: true }).click()
  const panel = page.locator('.bs-page')
  if (part) await panel.getByRole('tab', { name: part }).click()
  return panel
}

/** @param {any} page */
export const newConversation = page => page.getByRole('button', { name: /^(New session|新建会话)$/ }).first().click()

/**
 * Leaves the page, for the conversation behind it or else for a new one.
 * @param {any} panel
 */
export async function closePanel(panel) {
  const close = panel.getByRole('button', { name: /^(Close|关闭)$/ })
  await ((await panel.page().locator('.bs-dialog').count()) > 0 ? close.click() : newConversation(panel.page()))
}

/**
 * Plays a turn in a new conversation, opens that in `page`, and gives its id.
 * @param {any} page
 * @param {Awaited<ReturnType<typeof import('./web.js').startWeb>>} web
 * @param {string} text
 */
export async function enter(page, web, text, title = text) {
  const id = await web.converse(text, { title })
  await page.getByRole('treeitem').getByText(title, { exact: true }).click()
  return id
}
