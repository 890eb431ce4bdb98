// Loaded into every Node under Wine, to do without two things that Wine 8 lacks.
import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import { Socket } from 'node:net'

// dsh makes junctions in its home, so that a profile finds dsh's packages. The launcher puts the tests' homes
// below those packages instead, where Node finds them anyway.
const { symlinkSync } = fs
fs.symlinkSync = (target, path, type) => (type === 'junction' ? undefined : symlinkSync(target, path, type))
syncBuiltinESMExports()

// A socket with keep-alive options cannot connect.
Socket.prototype.setKeepAlive = function () {
  return this
}
