// Loaded into each contender, to say on stderr what its process used.
import { readFileSync } from 'node:fs'

process.on('exit', () => {
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage()
  // On Linux a process inherits its parent's `maxRSS`.
  const peakKiB = process.platform === 'linux' ? Number(/VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))?.[1]) : maxRSS
  console.error(JSON.stringify({ cpuSeconds: (userCPUTime + systemCPUTime) / 1e6, peakMegabytes: (peakKiB * 1024) / 1e6 }))
})
