import type { SecretLintRuleContext, SecretLintSourceCode } from '@secretlint/types';
import type { Finding } from './finder.ts';
import { asksToBeReplaced, isPlaceholder } from './secret-values.ts';

let preset: Promise<typeof import('@secretlint/secretlint-rule-preset-recommend')> | undefined;

/**
 * Runs secretlint's recommended scanners through their plugin interface. Its own runner keeps profiling marks of
 * every call for ever, and obeys `secretlint-disable` comments, which an agent can write.
 */
export async function findWithSecretlint(text: string, path: string): Promise<Finding[]> {
  const { rules } = await (preset ??= import('@secretlint/secretlint-rule-preset-recommend'));
  const findings: Finding[] = [];
  const context: SecretLintRuleContext = {
    sharedOptions: {},
    createTranslator: () => (id, data) => ({ message: '', messageId: String(id), data }),
    ignore() {},
    report({ message: { messageId, data }, range: [start, rangeEnd] }) {
      // Some rules report a range that has the secret's length but starts at its name.
      const { KEY, TOKEN } = (data ?? {}) as Record<string, string | undefined>;
      const secret = KEY ?? TOKEN ?? '';
      const end = Math.max(rangeEnd, text.indexOf(secret, start) + secret.length);
      if (isReal(messageId, text.slice(start, end))) findings.push({ rule: `secretlint ${messageId}`, start, end });
    },
  };
  // No extension, or the rule for .p12 files would read the path from disk.
  const source = { content: text, filePath: path || 'output', ext: '' };
  for (const rule of rules) {
    if (rule.meta.id === '@secretlint/secretlint-rule-filter-comments') continue;
    await rule.create(context, { enableIDScanRule: true }).file?.(source as SecretLintSourceCode);
  }
  return findings;
}

const URL_LOGIN = /:\/\/([^:/]*):([^@]*)@([\w.-]*)/;
/** A name without a dot is a container's. */
const NOT_A_REAL_HOST = /^[^.]*$|^(127|0)\.|(^|\.)(example\.\w+|example|test|invalid|localhost|docker\.internal)$/i;

/** Sets aside what documentation and tests are full of. */
function isReal(kind: string, found: string): boolean {
  if (kind === 'BasicAuth' || kind.endsWith('Connection')) {
    const [, user, password = '', host = ''] = URL_LOGIN.exec(found) ?? [];
    return password !== user && !isPlaceholder(password) && !NOT_A_REAL_HOST.test(host);
  }
  if (kind === 'AWSAccountID') return false;
  if (kind === 'AWSAccessKeyID' && !/^A[KS]IA/.test(found)) return false;
  if (kind === 'SLACK_TOKEN' && !/\d{6}/.test(found)) return false;
  if (kind === 'Npmrc_authToken' && /=["']?(\$|\s|$)/.test(found)) return false;
  return kind.startsWith('PrivateKey') || !asksToBeReplaced(found);
}
