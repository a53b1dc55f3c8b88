import type { ComponentChildren } from 'preact';
import type { Evidence as Proof } from '#shared/protocol/evidence';
import { Sign } from './parts.tsx';

export function Evidence({ evidence }: { evidence: Proof | undefined }) {
  if (!evidence) return null;
  const { validation, privacy, scope, warnings, conservative_gate: gate } = evidence;
  const unheard = gate.required_roles.filter((name) => !gate.roles.some(({ role }) => role === name));
  const validated = validation.passed ? 'passed' : `${validation.command ?? 'it'} exited with ${validation.returncode}`;
  return (
    <ul class="checks" aria-label="The gate">
      <Check name="privacy" ok={privacy.clean} result={privacy.clean ? 'clean' : 'not clean'}>
        {privacy.hits?.map(({ path, rule }, index) => (
          <p key={index}>{`${path}: ${rule}`}</p>
        ))}
      </Check>
      <Check name="scope" ok={scope.clean} result={scope.clean ? 'clean' : 'outside the claim'}>
        {scope.paths?.map((path) => (
          <p key={path}>{path}</p>
        ))}
      </Check>
      <Check name="validation" ok={validation.passed} result={validation.passed === null ? 'did not run' : validated}>
        {validation.output && (
          <details open={!validation.passed}>
            <summary>Output</summary>
            <pre>{validation.output}</pre>
          </details>
        )}
      </Check>
      {gate.roles.map(({ role, agent, verdict, ok, summary, findings }) => (
        <Check key={role} name={role} ok={ok} result={`${verdict ?? 'no verdict'} (${agent})`}>
          {summary && <p>{summary}</p>}
          {findings.map(({ severity, title, body }, index) => (
            <p key={index} class={`notice ${severity}`}>
              <b>{`${severity}: ${title}\n`}</b>
              {body}
            </p>
          ))}
        </Check>
      ))}
      {unheard.map((role) => (
        <Check key={role} name={role} ok={null} result="did not run" />
      ))}
      {warnings.map((warning) => (
        <li key={warning}>
          <p class="notice warning">{warning}</p>
        </li>
      ))}
    </ul>
  );
}

const Check = (props: { name: string; ok: boolean | null; result: string; children?: ComponentChildren }) => (
  <li>
    <Sign state={props.ok === null ? 'held' : props.ok ? 'completed' : 'deferred'} /> <b>{props.name}</b>{' '}
    <small>{props.result}</small>
    {props.children}
  </li>
);
