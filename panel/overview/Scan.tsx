/** "Scan my history": what the guards would have done in past conversations. */
import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect, useState } from 'react'
import { call, useCurrent, type Result } from '../api.ts'
import type { ScanStatus } from '../generated.ts'
import { say } from '../host.ts'
import { Banner, Card } from '../ui/controls.tsx'
import { ScanResult } from './ScanResult.tsx'

/** Often enough for the bar to move smoothly. */
const PROGRESS_MS = 250

/** The host keeps the scan, so it goes on while this page is closed, and shows again when it opens. */
function useScan(): [Result<ScanStatus>, start: () => void] {
  const [status, setStatus] = useState<Result<ScanStatus>>({ value: { state: 'idle' } })
  const [starts, setStarts] = useState(0)
  useEffect(() => {
    let [isShown, timer] = [true, 0]
    const ask = async (start: boolean) => {
      const answer = await call('scan', { start })
      if (!isShown) return
      setStatus(answer)
      if (answer.value?.state === 'running') timer = setTimeout(() => void ask(false), PROGRESS_MS)
    }
    void ask(starts > 0)
    return () => {
      isShown = false
      clearTimeout(timer)
    }
  }, [starts])
  return [status, () => setStarts(starts + 1)]
}

export function Scan() {
  const [{ value: status, error: lastError }, start] = useScan()
  const error = useCurrent(lastError)
  const isRunning = status?.state === 'running'
  return (
    <Card
      title={say('Past conversations', '历史对话')}
      note={say(
        "See what the guards would have done in dsh's logs, with the thresholds you have saved. No model is called and no log is changed.",
        '按已保存的阈值，看看各项防护在 dsh 的日志里本会怎么做。不调用模型，也不改动日志。',
      )}
      actions={
        <Button variant="outline" size="sm" aria-disabled={isRunning} onClick={() => isRunning || start()}>
          {status?.state === 'done' ? say('Scan again', '重新扫描') : say('Scan my history', '扫描我的历史')}
        </Button>
      }
    >
      {isRunning && <Progress {...status} />}
      {status?.state === 'done' && <ScanResult {...status} />}
      {error && <Banner tone="error" title={say('The scan failed', '扫描失败')}><p>{error.message}</p></Banner>}
    </Card>
  )
}

function Progress({ bytes, totalBytes }: { bytes: number; totalBytes: number }) {
  const percent = Math.min(100, Math.floor((100 * bytes) / Math.max(totalBytes, 1)))
  return (
    <label className="bs-scan-progress bs-hint">
      {say('Reading logs', '正在读取日志')} <progress max={100} value={percent} /> {percent}%
    </label>
  )
}
