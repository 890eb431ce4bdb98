/** Gathering deltas for one call into the addon. */

/** @import { Conversation } from '../native/index.cjs' */

/** A call costs more than the detection, so deltas are gathered to this many UTF-16 units first. */
const BATCH_UNITS = 64

/** While nothing repeats, the plugin gathers more: few loops get from no evidence to the alarm in this many. */
const CALM_BATCH_UNITS = 256

/** Copying a short delta's units costs less than joining strings and flattening them later. */
export class Batch {
  units = new Uint16Array(CALM_BATCH_UNITS)
  count = 0
  #size = BATCH_UNITS

  /**
   * Keeps `text`, unless that would fill the batch.
   * @param {string} text
   */
  hold(text) {
    const { units, count } = this
    if (count + text.length >= this.#size) return false
    for (let at = 0; at < text.length; at++) units[count + at] = text.charCodeAt(at)
    this.count = count + text.length
    return true
  }

  /** Empties it, and tells how many of `units` it held. */
  take() {
    const { count } = this
    this.count = 0
    return count
  }

  /**
   * Shows the supervisor what is held, and then `text`. Gives the error to cut the stream with, or a side call to make meanwhile.
   * @param {Conversation} conversation
   * @param {0 | 1 | 2} channel
   * @param {string} text
   */
  send(conversation, channel, text) {
    if (this.count + text.length === 0) return null
    const seen = conversation.delta(channel, this.units, this.take(), text)
    this.#size = seen ? BATCH_UNITS : CALM_BATCH_UNITS
    return typeof seen === 'boolean' ? null : seen
  }
}
