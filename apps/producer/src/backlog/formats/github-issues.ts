import { UserError } from '#shared/errors';
import { type Issue, labelledIssues } from '../../github/issues.ts';
import type { Task } from '../backlog.ts';
import type { Draft, Reading } from '../format.ts';
import { DONE, held, OPEN } from '../status.ts';
import { identityOfText } from '../syntax/box.ts';

export async function readGithubIssues(root: string, label: string): Promise<Reading> {
  if (!label) throw new UserError('"github:" needs the label of the issues to run, as in github:sluice.');
  const { repository, issues } = await labelledIssues(root, label);
  if (issues.length === 0) throw new UserError(`${repository} has no issues with the label "${label}".`);
  const ids = new Set(issues.map(({ number }) => String(number)));
  const drafts = issues.map((issue): Draft => {
    const text = (issue.body ?? '').replaceAll('\r\n', '\n').trim();
    return {
      id: String(issue.number),
      title: issue.title.trim(),
      body: [text, ...issue.remarks].filter(Boolean).join('\n\n'),
      prose: text,
      identity: `${issue.timesReopened}\n${identityOfText(`${issue.title}\n${text}`)}`,
      status: statusOf(issue, ids),
      dependsOn: issue.openBlockers.filter((id) => ids.has(id)),
      location: `${repository}#${issue.number}`,
      // The pull request closes the issue.
      mark: () => [],
    };
  });
  return { format: 'github', paths: [], drafts, warnings: [] };
}

function statusOf(
  { state, state_reason, openBlockers, sub_issues_summary: parts }: Issue,
  ids: Set<string>,
): Task['status'] {
  if (state !== 'open') return state_reason === 'not_planned' ? held('it was closed as not planned') : DONE;
  const outside = openBlockers.find((id) => !ids.has(id));
  if (outside)
    return held(
      `it is blocked by ${outside.includes('#') ? '' : '#'}${outside}, which is open and not in this backlog`,
    );
  return parts && parts.completed < parts.total ? held('it has open sub-issues') : OPEN;
}
