import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, BlockList, isIPv6 } from 'node:net';
import { hostname } from 'node:os';
import { getRequestListener } from '@hono/node-server';
import type { Hono } from 'hono';
import { z } from 'zod';
import { UserError, hasCode, messageOf } from '#shared/errors';
import type { Options } from '../context.ts';
import type { Access } from './guard.ts';

const BAD_PORT = '--port takes a whole number from 0 to 65535, as in: --port 8080';

const placeSchema = z.object({
  port: z.string().regex(/^\d+$/, BAD_PORT).transform(Number).pipe(z.number().max(65535, BAD_PORT)).default(4680),
  host: z
    .string()
    .transform((host) => host.trim().replace(/^\[(.*)\]$/, '$1'))
    // Node reads an empty host as every address.
    .pipe(z.string().min(1, '--host takes an address of this machine, as in: --host 0.0.0.0'))
    .default('127.0.0.1'),
});
type Place = z.infer<typeof placeSchema>;

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

export function placeOf(options: Options): Place {
  const { data, error } = placeSchema.safeParse(options);
  if (error) throw new UserError(error.issues.map(({ message }) => message).join('\n'));
  return data;
}

/** Whether a token is needed follows from the address that was really bound, not from the name that was given. */
export async function listen(place: Place, appFor: (access: Access) => Hono) {
  const server = createServer().listen(place);
  await once(server, 'listening').catch((error: unknown) => {
    throw explain(error, place);
  });
  const { address, port } = server.address() as AddressInfo;
  const isLoopback = LOOPBACK.check(address, isIPv6(address) ? 'ipv6' : 'ipv4');
  const token = isLoopback ? undefined : randomBytes(24).toString('base64url');
  const names = ['localhost', place.host, ...(isLoopback ? [] : [hostname()])].map((name) => name.toLowerCase());
  const respond = getRequestListener(appFor({ names, token, port }).fetch);
  server.on('request', (request, response) => void respond(request, response));

  const shown = address === '0.0.0.0' || address === '::' ? hostname() : place.host;
  return {
    url: `http://${isIPv6(shown) ? `[${shown}]` : shown}:${port}/${token ? `?token=${token}` : ''}`,
    hasToken: token !== undefined,
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
}

function explain(error: unknown, { host, port }: Place): UserError {
  const otherPort = 'Choose another with --port, or any free one with --port 0.';
  if (hasCode(error, 'EADDRINUSE')) return new UserError(`Port ${port} on ${host} is in use. ${otherPort}`);
  if (hasCode(error, 'EACCES')) return new UserError(`You may not listen on port ${port}. ${otherPort}`);
  return new UserError(`Cannot listen on ${host} (${messageOf(error)}). Give --host an address of this machine.`);
}
