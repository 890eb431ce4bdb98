/** What the header's part tells the parts in other slots. */
import { Store } from '../store.ts'

/** The conversations whose header is drawn. Until the first message dsh draws neither a header nor a chat. */
export const shownHeaders = new Store<string[]>([])

/** How much of our part the header has room for. */
export const headerRoom = new Store<'all' | 'short' | 'none'>('all')
