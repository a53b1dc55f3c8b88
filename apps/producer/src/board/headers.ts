import type { MiddlewareHandler } from 'hono';

const COMMON = "default-src 'none'; script-src 'self'; connect-src 'self'; form-action 'none'; frame-ancestors 'none'";

/** With Trusted Types and no policy, the browser itself refuses to read any string as markup. */
const RUN_PAGE = `${COMMON}; style-src 'self'; img-src 'self'; base-uri 'none'; require-trusted-types-for 'script'; trusted-types 'none'`;

/** Bull Board has inline styles and a <base>. */
const QUEUES = `${COMMON}; style-src 'self' 'unsafe-inline'; img-src 'self' data:; font-src 'self'; base-uri 'self'`;

export const securityHeaders: MiddlewareHandler = async (c, next) => {
  await next();
  c.header('Content-Security-Policy', c.req.path.startsWith('/queues') ? QUEUES : RUN_PAGE);
  c.header('Cross-Origin-Resource-Policy', 'same-origin');
  c.header('X-Content-Type-Options', 'nosniff');
  c.header('Referrer-Policy', 'no-referrer');
  c.header('Cache-Control', 'no-store');
};
