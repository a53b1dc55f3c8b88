import { isIP } from 'node:net';
import type { Context, MiddlewareHandler } from 'hono';
import { getCookie, setCookie } from 'hono/cookie';
import { timingSafeEqual } from 'hono/utils/buffer';

export interface Access {
  /** The names by which the board may be reached. */
  names: string[];
  /** Absent on loopback. */
  token: string | undefined;
  port: number;
}

/** Stands before every route, Bull Board's too. Nothing but reading gets past it. */
export const guard =
  ({ names, token, port }: Access): MiddlewareHandler =>
  async (c, next) => {
    const url = new URL(c.req.url);
    // DNS rebinding needs a name, so a bare address is safe. The port is left free, for a tunnel.
    if (!names.includes(url.hostname) && !isIP(url.hostname.replace(/^\[|\]$/g, '')))
      return c.text('The board does not answer to this host name. Use the link that `sluice board` printed.', 403);
    if (isFromAnotherSite(c, url)) return c.text('The board does not answer other sites.', 403);
    if (c.req.method !== 'GET' && c.req.method !== 'HEAD')
      return c.text('The board is read-only.', 405, { Allow: 'GET, HEAD' });
    if (token === undefined) return next();

    // A host's ports share their cookies.
    const cookie = `sluice-board-${port}`;
    const inLink = c.req.query('token');
    const given = inLink ?? c.req.header('authorization')?.replace(/^Bearer /i, '') ?? getCookie(c, cookie) ?? '';
    if (!(await timingSafeEqual(given, token)))
      return c.text('This board needs its token. Use the link that `sluice board` printed.', 401);
    if (inLink === undefined) return next();
    setCookie(c, cookie, token, { httpOnly: true, sameSite: 'Lax' });
    url.searchParams.delete('token');
    return c.redirect(url.href);
  };

/** Following a link to the board is fine: the site that held the link sees nothing. */
function isFromAnotherSite({ req }: Context, url: URL): boolean {
  const origin = req.header('origin');
  if (origin !== undefined) return origin !== url.origin;
  return Boolean(req.header('sec-fetch-site')?.endsWith('-site')) && req.header('sec-fetch-dest') !== 'document';
}
