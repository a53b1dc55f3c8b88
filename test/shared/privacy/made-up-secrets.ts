import { createHash, generateKeyPairSync } from 'node:crypto';
import { createPrivacy, type PrivacyOptions } from '#shared/privacy/privacy';

// Built at run time, so that no scanner takes this file for a leak.
export const noise = (seed: string, length: number): string =>
  createHash('sha512').update(seed).digest('base64').replace(/\W/g, '').slice(0, length);

export const githubToken = `ghp_${noise('github', 36)}`;

export const privateKey = (passphrase?: string): string =>
  generateKeyPairSync('ec', { namedCurve: 'P-384' })
    .privateKey.export({ type: 'pkcs8', format: 'pem', ...(passphrase && { cipher: 'aes-128-cbc', passphrase }) })
    .toString();

export const bodyOf = (key: string): string[] =>
  key.split('\n').filter((line) => line.length > 8 && !line.startsWith('-'));

export const privacyWith = (options: Partial<PrivacyOptions> = {}) =>
  createPrivacy({ privatePaths: [], privatePatterns: [], copiedFiles: [], secrets: [], homePaths: [], ...options });
