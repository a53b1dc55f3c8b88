import { isIP } from 'node:net';
import type { RedisOptions } from 'ioredis';
import { UserError } from '../errors.ts';

export type Address = Pick<RedisOptions, 'host' | 'port' | 'path' | 'db' | 'username' | 'password' | 'tls'>;

export function parseRedisUrl(text: string): { options: Address; label: string } {
  try {
    return parse(new URL(text));
  } catch {
    // Nothing of the text is shown: in a malformed URL, any part may be the password.
    throw new UserError(
      'The Redis URL is malformed. Write redis://[user]:[password]@host[:port][/database], or rediss:// for TLS, ' +
        'and percent-encode any of / ? # % in the password (%2F %3F %23 %25).',
    );
  }
}

function parse(url: URL): { options: Address; label: string } {
  // An unencoded "/", "?" or "#" in a password pushes the "@" past the host.
  const rest = url.pathname + url.search + url.hash;
  if (!/^rediss?:$/.test(url.protocol) || !url.hostname || !/^(\/\d*)?$/.test(rest)) throw new TypeError('bad URL');

  // As in redis-cli, a lone word before the "@" is the password.
  const [user, password] = url.password ? [url.username, url.password] : ['', url.username];
  const host = url.hostname.replace(/^\[|\]$/g, '');
  return {
    label: `${url.protocol}//${user && `${user}@`}${url.host}${url.pathname}`,
    options: {
      host,
      port: Number(url.port || 6379),
      db: Number(url.pathname.slice(1)),
      username: decodeURIComponent(user),
      password: decodeURIComponent(password),
      // Hosted services route by the server name, which Node does not send unasked.
      ...(url.protocol === 'rediss:' && { tls: isIP(host) ? {} : { servername: host } }),
    },
  };
}
