// What the panel's browser tests share: one `dsh web` and one Chromium for each file, and new tabs for each test.
import assert from 'node:assert/strict'
import { existsSync, readFileSync } from 'node:fs'
import { after, test } from 'node:test'
import { launch, newTab, NO_BROWSER } from './browser.js'

export { closePanel, newConversation, openPanel } from './browser.js'

/** Without Chromium the tests are skipped, except in CI, where they fail. */
const skip = NO_BROWSER && !process.env.CI ? `browser test: ${NO_BROWSER}` : false

/**
 * Gives a `test` whose body gets `{ web, open, t }`. `open` loads dsh's page in a new tab, after `prepare(page)`.
 * Each test starts with no settings file, and fails if a page throws. Options such as `NEEDS_0_2` go before the body.
 */
export function browserTests(boot) {
  let browser, web
  after(async () => {
    for (const started of await Promise.allSettled([browser, web])) await started.value?.close()
  })
  return (name, ...rest) => {
    const [body, options] = rest.toReversed()
    test(name, { skip: skip || options?.skip }, async t => {
      const chromium = await (browser ??= launch())
      const server = await (web ??= boot())
      if (existsSync(server.dsh.settingsFile)) await server.forgetSettings()
      const pages = []
      t.after(() => Promise.all(pages.map(page => page.close())))
      const open = async ({ prepare, ...options } = {}) => {
        const page = await newTab(chromium, options)
        pages.push(page)
        await prepare?.(page)
        await page.goto(server.url)
        return page
      }
      await body({ web: server, open, t }).catch(async error => {
        for (const page of pages) t.diagnostic(`The page showed: ${JSON.stringify(await page.innerText('body').catch(() => ''))}`)
        throw error
      })
      assert.deepEqual(pages.flatMap(page => page.errors), [])
    })
  }
}

/** Waits until `scope` shows `text`. */
export const shows = (scope, text) => scope.getByText(text).filter({ visible: true }).first().waitFor()

export const press = (scope, name) => scope.getByRole('button', { name, exact: true }).click()

export const savedBy = web => JSON.parse(readFileSync(web.dsh.settingsFile, 'utf8'))

export async function save(panel) {
  await press(panel, 'Save')
  await shows(panel, 'Saved.')
}

export const setMode = (panel, guard, mode) => panel.getByRole('radiogroup', { name: guard }).getByLabel(mode, { exact: true }).check()

export const upload = (panel, buffer) => panel.locator('input[type=file]').setInputFiles({ name: 'settings.json', mimeType: 'application/json', buffer })

export const criterionNames = panel => panel.getByLabel(/^Name of criterion/).evaluateAll(inputs => inputs.map(({ value }) => value))

/** The bytes of the file that a button downloads. */
export async function downloaded(scope, name) {
  const [download] = await Promise.all([scope.page().waitForEvent('download'), press(scope, name)])
  return readFileSync(await download.path())
}

export const chatOf = page => page.locator('[data-chat-flow]').first()

export const messageBox = page => page.locator('[data-composer-card]').locator('textarea:enabled, [contenteditable=true]')

/** Sends a message or a command in the conversation that is open. */
export async function type(page, text) {
  await messageBox(page).fill(text)
  await page.getByRole('button', { name: /^(Send message|发送消息)$/ }).click()
}
