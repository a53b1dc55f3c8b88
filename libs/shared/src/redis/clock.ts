/** Redis's clock, which all machines share. Between readings it runs on this process's monotonic timer. */
export class RedisClock {
  #offset = Date.now() - performance.now();

  set(redisNow: number): void {
    this.#offset = redisNow - performance.now();
  }

  now(): number {
    return Math.round(performance.now() + this.#offset);
  }
}
