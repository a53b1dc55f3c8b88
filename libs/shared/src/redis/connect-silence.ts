import type { Command, Redis } from 'ioredis';

const TICK_MS = 1000;
const PING_AFTER_MS = 3000;
const ANSWER_MS = 5000;
const SLOWEST_BYTES_PER_MS = 20;

/**
 * A link that died without a word (a laptop's sleep, a NAT, a proxy) looks open for many minutes. This pings an idle
 * connection and drops one that owes an answer, so that it reconnects. ioredis's own `socketTimeout` would also cut
 * blocking reads and long uploads. Time is counted in ticks, so this process's own pauses are not held against Redis.
 */
export function dropWhenSilent(client: Redis): void {
  client.on('connect', () => {
    const { stream } = client;
    let heard = { read: 0, written: 0 };
    let idleMs = 0;
    let owedMs = 0;

    const ticking = setInterval(() => {
      if (stream.destroyed) return clearInterval(ticking);
      const oldest = client.commandQueue.peekFront()?.command as Command | undefined;
      if (stream.bytesRead !== heard.read) {
        heard = { read: stream.bytesRead, written: stream.bytesWritten - stream.writableLength };
        idleMs = owedMs = 0;
      } else if (oldest) {
        owedMs += TICK_MS;
        const uploadMs = (stream.bytesWritten - heard.written) / SLOWEST_BYTES_PER_MS;
        if (owedMs >= ANSWER_MS + uploadMs + blocksForMs(oldest)) stream.destroy();
      } else {
        idleMs += TICK_MS;
        if (idleMs >= PING_AFTER_MS) client.ping().catch(() => {});
      }
    }, TICK_MS).unref();
  });
}

/** A command that blocks without a limit is left to TCP keep-alive. */
function blocksForMs(command: Command): number {
  const timeout = command.extractBlockingTimeout();
  return timeout === 0 ? Infinity : (timeout ?? 0);
}
