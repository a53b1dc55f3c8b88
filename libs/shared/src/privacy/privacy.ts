import { setImmediate as nextTurn } from 'node:timers/promises';
import { matchesAny } from '../claims.ts';
import { type CopiedFile, secretsInFile } from './copied-secrets.ts';
import { type Finder, type Finding, literal, patternFinder, valueFinder } from './finder.ts';
import { homeFinder } from './home-path.ts';
import { findPrivateKeys } from './private-keys.ts';
import { isDistinctive } from './secret-values.ts';
import { findWithSecretlint } from './secretlint.ts';

export { secretsInEnvironment } from './secret-values.ts';

export interface PrivacyOptions {
  privatePaths: string[];
  privatePatterns: string[];
  copiedFiles: CopiedFile[];
  /** Exact values, such as the Redis password and agent keys. */
  secrets: string[];
  homePaths: string[];
}

export interface Change {
  path: string;
  addedText: string;
  deleted: boolean;
}

/** Holds nothing of the secret, even where that is in the path. */
export interface PrivacyHit {
  path: string;
  rule: string;
}

export interface Privacy {
  /** One hit for each path and rule. Deleting a file gives nothing away, so it is never a hit. */
  audit(changes: Change[]): Promise<PrivacyHit[]>;
  redact(text: string): Promise<string>;
}

/** Text is searched a window at a time, so that a large diff does not hold up the worker's heartbeats. */
const WINDOW = 1 << 20;
/** Windows overlap by more than the length of any secret. */
export const LONGEST_SECRET = 1 << 14;

export function createPrivacy(options: PrivacyOptions): Privacy {
  const isPrivatePath = matchesAny(options.privatePaths);
  const secrets = options.secrets.filter(Boolean);
  const finders: Finder[] = [
    findWithSecretlint,
    findPrivateKeys,
    valueFinder("secret from the worker's environment", secrets.filter(isDistinctive)),
    ...options.copiedFiles.map((file) => valueFinder(`value from ${file.path}`, secretsInFile(file))),
    // By number, because a pattern can spell the very thing that it guards.
    ...options.privatePatterns.map((source, index) =>
      patternFinder(`private_patterns entry ${index + 1}`, new RegExp(source, 'gm')),
    ),
    ...options.homePaths.map(homeFinder),
  ];
  // A password such as "redis" proves nothing about a diff, but it still must not show in a log.
  const weakSecrets = secrets
    .filter((secret) => !isDistinctive(secret))
    .map((secret) => patternFinder('password', new RegExp(String.raw`(?<!\w)${literal(secret)}(?!\w)`, 'g')));
  const redact = async (text: string) => blankOut(text, await findAll([...finders, ...weakSecrets], text, ''));

  async function audit(changes: Change[]): Promise<PrivacyHit[]> {
    const hits: PrivacyHit[] = [];
    for (const [index, { path, addedText, deleted }] of changes.entries()) {
      if (deleted) continue;
      const rules = new Set((await findAll(finders, `${path}\n${addedText}`, path)).map(({ rule }) => rule));
      if (isPrivatePath(path)) rules.add('private_paths');
      for (const rule of rules) hits.push({ path: blankOut(path, await findAll(finders, path, '')), rule });
      if (index % 100 === 99) await nextTurn();
    }
    return hits;
  }

  return { audit, redact };
}

async function findAll(finders: Finder[], text: string, path: string): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (let from = 0; from < text.length; from += WINDOW) {
    if (from > 0) await nextTurn();
    // Each window is read with what surrounds it, and answers only for what starts inside it.
    const offset = Math.max(from - LONGEST_SECRET, 0);
    const piece = text.slice(offset, from + WINDOW + LONGEST_SECRET);
    for (const find of finders) {
      for (const finding of await find(piece, path)) {
        const start = finding.start + offset;
        if (start >= from && start < from + WINDOW) findings.push({ ...finding, start, end: finding.end + offset });
      }
    }
  }
  return findings;
}

function blankOut(text: string, findings: Finding[]): string {
  let result = '';
  let done = 0;
  for (const { start, end, standIn = '[redacted]' } of findings.sort((a, b) => a.start - b.start || b.end - a.end)) {
    if (start >= done) result += text.slice(done, start) + standIn;
    done = Math.max(done, end);
  }
  return result + text.slice(done);
}
