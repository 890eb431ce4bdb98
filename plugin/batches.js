/** How many deltas to gather for one call into the addon. */

/** A call costs more than the detection, so deltas are gathered to this many UTF-16 units first. */
export const BATCH_UNITS = 64

/** While nothing repeats, the plugin gathers more: few loops get from no evidence to the alarm in this many. */
export const CALM_BATCH_UNITS = 256
