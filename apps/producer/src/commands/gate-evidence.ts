import { UserError } from '#shared/errors';
import type { TaskRecord } from '#shared/ledger/state';
import type { Evidence } from '#shared/protocol/evidence';
import { oneLine } from '#shared/text';
import type { Perform } from '../cli/command.ts';
import { answer, jsonText } from '../cli/output.ts';
import { type Context, openStore, readContext } from '../context.ts';
import { findRecord } from '../report/find-record.ts';
import { readSnapshot } from '../report/snapshot.ts';

export const gateEvidence: Perform = async (options, [id = '']) => {
  const context = await readContext(options);
  await using store = await openStore(context);
  const record = findRecord(await readSnapshot(store), id);
  if (!record.evidence) {
    const { status } = record;
    const why =
      status.state === 'deferred'
        ? `it was deferred (${status.reason}) before the gate`
        : 'its work has not reached the gate';
    throw new UserError(`${oneLine(id)} has no evidence: ${why}. \`sluice logs ${oneLine(id)}\` shows its lanes.`);
  }
  const evidence = options.runValidation ? await validatedAgain(context, record, record.evidence) : record.evidence;
  answer(options, evidence, () => jsonText(evidence));
  return options.runValidation && evidence.validation.passed === false ? 1 : 0;
};

/** The evidence with a fresh validation. The ledger is not changed. */
async function validatedAgain(
  context: Context,
  { task, work, status }: TaskRecord,
  evidence: Evidence,
): Promise<Evidence> {
  if (!work) throw new UserError(`${oneLine(task.id)} has no work to validate.`);
  const { checkInSlot } = await import('../run/check-in-slot.ts');
  const { validation } = await checkInSlot(context, work.commit, [task]);
  const gate = evidence.conservative_gate;
  const reviewsPassed =
    gate.required_roles.length > 0 &&
    gate.required_roles.every((role) => gate.roles.some((one) => one.role === role && one.ok));
  const onlyValidationFailed =
    status.state === 'deferred' && evidence.validation.passed === false && validation.passed === true && reviewsPassed;
  const ready = (evidence.ready || onlyValidationFailed) && validation.passed !== false;
  return { ...evidence, ready, validation, conservative_gate: { ...gate, objective_ok: validation.passed } };
}
