import type { LaneEnd } from '../agent.ts';
import { detailOf } from '../cli/run-cli.ts';
import { readVerdict } from '../read-verdict.ts';
import type { Result } from './claude-events.ts';

/** What earlier events said about a failure. */
export interface Trouble {
  errorClass?: string;
  /** In seconds since the epoch. */
  resetsAt?: number;
}

const LOCKED_OUT =
  /^(authentication_failed|billing_error|oauth_org_not_allowed|account_on_hold|cloud_credential_error)$/;

/** The second is another lane renewing the login at that moment. */
const PASSING_TROUBLE = new Set(['connection_failed', 'oauth_refresh_lock_timeout']);

/** The subtype is no guide: an API failure is a "success" too. */
export function claudeEnd(result: Result, trouble: Trouble, isReview: boolean): LaneEnd {
  const message = result.result ?? '';
  if (!result.is_error && (result.terminal_reason ?? 'completed') === 'completed') {
    return { kind: 'finished', message, verdict: isReview ? readVerdict(result.structured_output) : undefined };
  }
  if (result.subtype === 'error_max_structured_output_retries') return { kind: 'finished', message };

  const detail = detailOf(
    result.errors?.join(' ') || message || `claude ended with ${result.terminal_reason ?? result.subtype}`,
  );
  if (result.terminal_reason !== 'api_error') return { kind: 'failed', detail };
  const { errorClass = '', resetsAt } = trouble;
  const status = result.api_error_status ?? 0;
  if (PASSING_TROUBLE.has(result.api_error ?? '')) return { kind: 'outage', detail };
  if (LOCKED_OUT.test(errorClass) || status === 401 || status === 402) return { kind: 'locked-out', detail };
  if (status >= 500 || errorClass === 'server_error') return { kind: 'outage', detail };
  if (errorClass !== 'rate_limit') return { kind: 'failed', detail };
  const seconds = Math.ceil((resetsAt ?? 0) - Date.now() / 1000);
  return { kind: 'limited', detail, retryAfterSeconds: seconds > 0 ? seconds : undefined };
}
