import type { Evidence, Review, Validation } from '#shared/protocol/evidence';
import { head, oneLine, plural, printable } from '#shared/text';
import type { TaskDetails } from '../report/task-details.ts';
import { type Style, describeUsage, indent, paint, section, shortCommit } from './format.ts';
import { commandFor, stepsFor } from './next-steps.ts';
import { describeLane } from './progress-lines.ts';
import { stepLines } from './summary-text.ts';

export function taskText(task: TaskDetails): string {
  const { evidence, work, candidate } = task;
  const facts = [
    task.reason ? `${task.state} (${task.reason})` : task.state,
    task.commit && `commit ${shortCommit(task.commit)}`,
    task.branch && `work on ${task.branch}`,
    task.usage && describeUsage(task.usage),
    task.run_id && `run ${task.run_id}`,
  ];
  const whose = candidate === undefined ? '' : ` of candidate ${candidate}`;
  const logs = task.lanes.length > 0 ? [{ command: commandFor('logs', task.id), why: 'what its lanes wrote' }] : [];
  return [
    `${paint('cyan', oneLine(task.id))}  ${paint('bold', oneLine(task.title))}`,
    oneLine(facts.filter(Boolean).join(', ')),
    ...block(task.detail, 2),
    ...section('Your note', block(task.note, 2)),
    ...section('Candidates', (task.candidates ?? []).flatMap(candidateLines)),
    ...section(`Gate${whose}`, evidence ? gateLines(evidence) : []),
    ...section('Warnings', block(evidence?.warnings.join('\n'), 2)),
    ...section(
      'Lanes',
      task.lanes.map((lane) => {
        const usage = describeUsage({ cost_usd: lane.usage.costUsd, tokens: lane.usage.tokens });
        return `  ${describeLane(lane)}${paint('dim', `  (${usage}, on ${oneLine(lane.worker)})`)}`;
      }),
    ),
    ...section(`Changes${whose}`, work ? changeLines(work) : []),
    ...section('Next', stepLines([...stepsFor(task), ...logs], 2)),
  ].join('\n');
}

const block = (text: string | undefined, spaces: number): string[] =>
  text?.trim() ? [indent(printable(text).trimEnd(), spaces)] : [];

const mark = (ok: boolean) => (ok ? paint('green', '✓') : paint('red', '✗'));

function candidateLines(candidate: NonNullable<TaskDetails['candidates']>[number]): string[] {
  const { number, agent, passed, problem, work } = candidate;
  const outcome = passed ? 'passed the gate' : head(oneLine(problem ?? 'did not pass'), 200);
  return [`  ${mark(passed)} ${number} (${oneLine(agent)}): ${outcome}`, ...block(work?.stat ?? undefined, 5)];
}

const gateLines = ({ validation, conservative_gate: gate, privacy, scope }: Evidence): string[] => [
  `  ${mark(privacy.clean)} privacy`,
  ...block(privacy.hits?.map(({ path, rule }) => `${path} (${rule})`).join('\n'), 6),
  `  ${mark(scope.clean)} scope`,
  ...block(scope.paths?.join('\n'), 6),
  ...validationLines(validation),
  ...gate.roles.flatMap((review) => reviewLines(review, gate.required_roles.includes(review.role))),
];

function validationLines({ ran, passed, command, command_count: count, returncode, output }: Validation): string[] {
  if (!ran) return [`  ${paint('dim', '-')} validation did not run`];
  if (passed) return [`  ${mark(true)} validation: ${plural(count, 'command')} passed`];
  const end = returncode === null ? 'did not finish' : `exited with ${returncode}`;
  return [`  ${mark(false)} validation: ${oneLine(command ?? '')} ${end}`, ...block(output, 6)];
}

const reviewLines = ({ role, agent, verdict, ok, summary, findings }: Review, required: boolean): string[] => [
  `  ${mark(ok)} ${oneLine(`${role} (${agent}${required ? '' : ', optional'}): ${verdict ?? 'no verdict'}`)}`,
  ...block(summary, 6),
  ...findings.flatMap(({ severity, title, body }) => [`      ${severity}: ${oneLine(title)}`, ...block(body, 8)]),
];

const DIFF_STYLES: Record<string, Style> = { '+': 'green', '-': 'red', '@': 'cyan', d: 'bold' };

function changeLines({ stat, diff, commit }: NonNullable<TaskDetails['work']>): string[] {
  if (stat === null)
    return [`  Commit ${shortCommit(commit)} is on the machine of \`sluice run\`, and not on this one.`];
  if (!stat) return ['  None.'];
  const patch = printable(diff ?? '').replace(/^[-+@d].*/gm, (line) => paint(DIFF_STYLES[line.charAt(0)] ?? [], line));
  return [...block(stat, 1), ...(patch ? ['', patch.trimEnd()] : [])];
}
