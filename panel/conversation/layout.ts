/** What the header's part tells the parts in other slots. */
import { Store } from '../store.ts'

/** The conversations whose header is drawn. Until the first message dsh draws neither a header nor a chat. */
export const shownHeaders = new Store<string[]>([])

/** The header has no room for our part. */
export const isHeaderNarrow = new Store(false)
