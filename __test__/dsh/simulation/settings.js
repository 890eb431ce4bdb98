// Random settings, and the bound that docs/maintainers/reliability.md states for them.

const GUARDS = ['gate', 'breaker', 'rescue', 'judge']

/** Every key that the bound depends on is spelled out. */
export function randomSettings(random, kind) {
  const budget = usual => (random.chance(0.03) ? 10 : random.pick(0, 1, usual, usual))
  const settings = {
    language: random.pick('auto', 'auto', 'zh', 'en'),
    secondOpinion: random.chance(0.9),
    auditText: random.chance(0.5),
    gate: kind === 'healthy' ? {} : { failureThreshold: random.between(1, 3), repeatThreshold: random.between(1, 3), strict: random.chance(0.15) },
    breaker: { maxCuts: budget(3), repetitionMinRepeats: random.pick(6, 6, 20) },
    rescue: { maxContinuations: budget(2), minReasoningChars: random.pick(0, 40, 40), unfinished: random.chance(0.9) },
    judge: {
      maxReworks: budget(3),
      scoreThreshold: random.pick(0, 80, 80, 100),
      onUnknown: random.pick('pass', 'rework'),
      model: random.pick(null, null, { provider: 'simulated', model: 'fussy' }),
    },
  }
  // When a review's answer arrives depends on all that runs beside it, so runs that are compared have none that acts.
  settings.gate.reviewSteps = kind === 'apart' ? 1000 : random.pick(4, 10, 40, 40)
  if (kind === 'wild' || kind === 'apart') settings.limits = { steps: random.pick(6, 30, 2000, 2000, 2000, 2000) }
  for (const guard of GUARDS) {
    Object.assign(settings[guard], { enabled: random.chance(0.93), dryRun: kind === 'dry' || random.chance(guard === 'judge' ? 0.3 : 0.08) })
  }
  return settings
}

/** The most that Backstop may add to one request. */
export function boundOf({ gate, breaker, rescue, judge }) {
  const acts = ({ enabled, dryRun }) => enabled && !dryRun
  const reworks = acts(judge) ? judge.maxReworks : 0
  const rescues = acts(rescue) ? rescue.maxContinuations : 0
  return {
    rescues,
    reworks,
    retries: acts(breaker) ? breaker.maxCuts : 0,
    'judge calls': judge.enabled ? 2 * (reworks + 1) : 0,
    'futile steps': acts(gate) ? 6 : 0,
    'denied steps': acts(gate) ? 24 : 0,
  }
}
