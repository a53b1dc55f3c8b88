import type { Evidence } from '#shared/protocol/evidence';
import { head, oneLine, plural } from '#shared/text';

export interface ShippedTask {
  id: string;
  title: string;
  commit: string;
  /** Whether `id` is the number of the GitHub issue that it resolves. */
  isIssue: boolean;
  /** Absent if Redis no longer has it. */
  evidence: Evidence | undefined;
}

/** GitHub refuses a body past 65,536 characters. */
const MOST_CHARACTERS = 60_000;

/** In a code span, a title or a summary cannot mention a person, close an issue or add markup. */
const asText = (text: string, length: number) => `\`${head(oneLine(text), length).replaceAll('`', "'")}\``;

export function pullRequestText(tasks: readonly ShippedTask[]): { title: string; body: string } {
  const [first] = tasks;
  const title =
    first && tasks.length === 1 ? head(oneLine(first.title), 200) : `${plural(tasks.length, 'task')} from the backlog`;
  // These come whole, whatever else has to go.
  const closing = tasks
    .filter(({ isIssue }) => isIssue)
    .map(({ id }) => `Closes #${id}`)
    .join('\n');
  const entries: string[] = [];
  let room = MOST_CHARACTERS - closing.length;
  for (const task of tasks) {
    const entry = [
      `- ${asText(task.id, 80)} ${asText(task.title, 200)} (${task.commit})`,
      ...evidenceLines(task.evidence),
    ].join('\n  - ');
    room -= entry.length + 1;
    if (room < 0) break;
    entries.push(entry);
  }
  const leftOut = tasks.length - entries.length;
  const rest = leftOut > 0 ? `…and ${leftOut} more. \`sluice gate-evidence TASK\` prints the evidence for each.` : '';
  return {
    title,
    body: ["Each task is one commit, and passed Sluice's gate.", entries.join('\n'), rest, closing]
      .filter(Boolean)
      .join('\n\n'),
  };
}

function evidenceLines(evidence: Evidence | undefined): string[] {
  if (!evidence) return ['Its evidence is no longer in the ledger.'];
  const { validation, conservative_gate: gate } = evidence;
  return [
    ...(evidence.already_done ? ['It was already done, so its commit is empty.'] : []),
    validation.ran ? `Validation passed (${plural(validation.command_count, 'command')}).` : 'No validation ran.',
    ...gate.roles.map(
      ({ role, agent, verdict, summary }) =>
        `${role} (${agent}): ${asText(`${verdict ?? 'no verdict'}. ${summary}`, 200)}`,
    ),
    ...evidence.warnings.map((warning) => `**Warning:** ${asText(warning, 300)}`),
  ];
}
