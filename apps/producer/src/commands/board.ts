import { once } from 'node:events';
import { createApp } from '../board/app.ts';
import { listen, placeOf } from '../board/listen.ts';
import { BoardSource } from '../board/source.ts';
import type { Perform } from '../cli/command.ts';
import { say } from '../cli/output.ts';
import { CTRL_C, stopSignal } from '../cli/signals.ts';
import { openStore, readContext } from '../context.ts';

export const board: Perform = async (options) => {
  const place = placeOf(options);
  const context = await readContext(options);
  await using store = await openStore(context);
  await using source = new BoardSource(context, store);
  const signal = stopSignal();
  const stopped = once(signal, 'abort');
  using server = await listen(place, (access) => createApp(source, access));

  for (const warning of [...context.warnings, ...store.redis.warnings]) say(`warning: ${warning}`);
  if (server.hasToken) say('Whoever has this link can read every diff and log, and plain HTTP does not hide it.');
  say('The board is read-only. Ctrl-C ends it, and leaves any run going.');
  process.stdout.write(`${server.url}\n`);
  await stopped;
  return signal.reason === CTRL_C ? 130 : 0;
};
