// Every party draws from a stream of its own, so that one party's choices never shift another's.
import { hash } from 'node:crypto'

export class Random {
  #state

  constructor(...name) {
    this.#state = hash('sha1', name.join('/'), 'buffer').readUInt32LE()
  }

  /** From 0 up to 1: a Weyl sequence through MurmurHash3's finalizer. */
  next() {
    let x = (this.#state = (this.#state + 0x9e3779b9) | 0)
    x = Math.imul(x ^ (x >>> 16), 0x85ebca6b)
    x = Math.imul(x ^ (x >>> 13), 0xc2b2ae35)
    return ((x ^ (x >>> 16)) >>> 0) / 2 ** 32
  }

  chance(probability) {
    return this.next() < probability
  }

  /** Both ends included. */
  between(least, most) {
    return least + Math.floor(this.next() * (most - least + 1))
  }

  pick(...options) {
    return options[this.between(0, options.length - 1)]
  }

  /** A key of `weights`, as likely as its value. */
  weighted(weights) {
    let left = this.next() * Object.values(weights).reduce((sum, weight) => sum + weight)
    return Object.keys(weights).find(key => (left -= weights[key]) < 0)
  }
}
