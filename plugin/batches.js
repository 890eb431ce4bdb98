/** Gathering deltas for one call into the addon. */

/** A call costs more than the detection, so deltas are gathered to this many UTF-16 units first. */
export const BATCH_UNITS = 64

/** While nothing repeats, the plugin gathers more: few loops get from no evidence to the alarm in this many. */
export const CALM_BATCH_UNITS = 256

/** Copying a short delta's units costs less than joining strings and flattening them later. */
export class Batch {
  units = new Uint16Array(CALM_BATCH_UNITS)
  count = 0

  /**
   * Keeps `text`, unless that would make `size` units or more.
   * @param {string} text
   * @param {number} size at most `CALM_BATCH_UNITS`
   */
  hold(text, size) {
    const { units, count } = this
    if (count + text.length >= size) return false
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
}
