import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';

/**
 * A loopback proxy in front of `url`, for breaking connections. Its faults spare connections that are made later.
 * A connection on which a client sends the text `silentAfter` gets no more answers.
 */
export async function startProxy(url: string, { silentAfter }: { silentAfter?: string } = {}) {
  let onSilence = () => {};
  const fellSilent = new Promise<void>((resolve) => (onSilence = resolve));
  const target = new URL(url);
  const links = new Set<{ near: Socket; far: Socket }>();
  const server = createServer((near) => {
    const link = { near, far: connect(Number(target.port), target.hostname) };
    links.add(link);
    for (const socket of [near, link.far]) {
      socket.setNoDelay().on('error', () => {});
      socket.on('close', () => links.delete(link) && [near, link.far].forEach((each) => each.destroy()));
    }
    near.pipe(link.far).pipe(near);
    near.on('data', (chunk) => {
      if (!silentAfter || !chunk.includes(silentAfter)) return;
      link.far.unpipe().resume();
      onSilence();
    });
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');

  const cut = () => links.forEach(({ near }) => near.destroy());
  onTestFinished(() => {
    server.close();
    cut();
  });
  const through = new URL(url);
  through.host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url: through.href,
    cut,
    fellSilent,
    /** Commands still arrive and run, but their answers are lost, and the connection stays open. */
    loseAnswers: () => links.forEach(({ far }) => far.unpipe().resume()),
  };
}
