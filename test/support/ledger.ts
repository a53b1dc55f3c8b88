import { reduce } from '#shared/ledger/reduce';
import { applyChange, emptyLedger } from '#shared/ledger/state';
import { NOT_VALIDATED, PRECEDENCE } from '#shared/protocol/evidence';

export const card = (id: string, locks: string[] = []) => ({
  id,
  title: id,
  members: [{ id, digest: id }],
  locks,
  validate: [],
});

export const gatedWork = (taskId: string) => ({
  work: { base: 'a'.repeat(40), commit: 'b'.repeat(40) },
  round: 0,
  passed: [],
  evidence: {
    task_id: taskId,
    tree: 'c'.repeat(40),
    ready: true,
    conservative_gate: { required_roles: [], roles: [], objective_ok: null, precedence: PRECEDENCE },
    validation: NOT_VALIDATED,
    privacy: { clean: true },
    scope: { clean: true },
    already_done: false,
    warnings: [],
  },
});

/** A ledger in which the run "run" has just started, with no limit but those given. */
export function startRun(bounds = {}) {
  const ledger = emptyLedger();
  const unlimited = { completions: 0, attempts: 0, blockers: 0, wallClockSeconds: 0, costUsd: 0, tokens: 0 };
  const limits = { ...unlimited, repairs: 1, permits: 8, serial: false, ...bounds };
  const run = { id: 'run', branch: 'sluice/main', backlog: 'tasks.yaml', at: 0, limits, warnings: [] };
  applyChange(ledger, reduce(ledger, { type: 'run-started', base: 'green', ...run }));
  return ledger;
}
