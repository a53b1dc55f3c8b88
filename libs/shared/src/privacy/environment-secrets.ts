import { unescape } from 'node:querystring';

/** A URL's password as it is written and as it is meant, or nothing. */
export function passwordsIn(url: string): string[] {
  const written = /^[a-z][\w+.-]*:\/\/[^\s:/@]*:([^\s/]+)@/i.exec(url)?.[1];
  return written ? [...new Set([written, unescape(written)])] : [];
}
