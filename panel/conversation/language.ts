import { useEffect } from 'react'
import { call } from '../api.ts'
import { language } from '../host.ts'

/**
 * Has Backstop write to the user, in this conversation, in the language of this page. Another page may show the
 * same conversation in another language, so this is said again whenever the user comes back here.
 */
export function useLanguageOfThisPage(session: string): void {
  useEffect(() => {
    const tell = () => void call('control', { session, isInUse: true })
    tell()
    addEventListener('focus', tell, { capture: true })
    return () => removeEventListener('focus', tell, { capture: true })
  }, [session, language()])
}
