import type { Brief } from '../protocol/jobs.ts';
import { projectCommands } from '../roles.ts';
import type { RunSettings } from '../settings/schema.ts';
import { shellWord } from '../text.ts';
import { bullets, document, section, taskSections } from './task-sections.ts';

export interface ImplementerInput {
  task: Brief;
  settings: RunSettings;
  /** The text of the role's `prompt` file. */
  instructions?: string;
  plan?: string;
  /** What the gate or a landing found wrong. */
  feedback?: string;
  /** Whether the files already hold unfinished work on this task. */
  continuing?: boolean;
}

const OPENING = `You are implementing one task from a backlog, in a git worktree of your own. Nobody is watching, so \
nobody can answer a question while you work. When you stop, the files as you left them become one commit. It is \
tested and reviewed, and merged only if it passes.`;

const HOW_TO_WORK = bullets([
  "Read the code that the task touches and the repository's own instructions first, and follow their conventions.",
  'Do the whole task and nothing else. Other agents are doing the other tasks, and stray edits conflict with theirs.',
  'Where the repository has tests, test the behaviour that you add or fix.',
  'Never delete, skip or weaken a test or a check to get it passing, and leave no stub in place of the real thing.',
  'Do not commit, switch branches or push, and do not edit the backlog: all of that is done for you.',
  'Leave no scratch files. Put no secret and no path of this machine in a file.',
  'For a port, add $SLUICE_SLOT to a base number: other copies of the project are running beside you.',
]);

const HOW_TO_END = bullets([
  'End with a few lines on what you changed, what you ran and what you saw.',
  'If the task needs no change, because it is already done or only asks you to verify something, check that it ' +
    'really holds, say how you checked, and make your last line `{"already_done": true}`.',
  'Settle small doubts yourself and say what you chose. If only a person can decide something that the work ' +
    'depends on, change nothing and end with your question.',
]);

const CONTINUING = `An earlier attempt at this task was interrupted, and its work is in the files. Run \`git diff HEAD\` \
to see it. Keep what is right and finish the task.`;

const REPAIRING = `Your earlier work on this task is in the files (\`git diff HEAD\`), and it did not pass. Fix the \
cause of each problem below. If you find that one is mistaken, say why in your last message.`;

export function implementerPrompt(input: ImplementerInput): string {
  const { task, plan, feedback } = input;
  return document(
    OPENING,
    ...taskSections(task),
    section('How the last attempt ended', task.history),
    section('A plan to start from', plan && `Depart from it where the code shows it to be wrong.\n\n${plan}`),
    section('Paths', pathRules(input)),
    section('Checks', checks(input)),
    section('How to work', HOW_TO_WORK),
    section("This project's instructions", input.instructions),
    section('How to end', HOW_TO_END),
    section('Where things stand', input.continuing && CONTINUING),
    section('What to repair', feedback && `${REPAIRING}\n\n${feedback}`),
  );
}

function pathRules({ task, settings }: ImplementerInput): string {
  const offLimits = [...settings.protected, ...settings.private_paths];
  return [
    task.claim.length > 0 && `Change only these paths. Work that changes any other is refused.\n${bullets(task.claim)}`,
    offLimits.length > 0 && `Leave these alone, unless they are listed as yours to change.\n${bullets(offLimits)}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

function checks({ task, settings }: ImplementerInput): string {
  const own = task.validate.map((words) => words.map(shellWord).join(' '));
  const commands = [...projectCommands(settings), ...own, ...task.advice];
  return commands.length > 0 ? `These must pass. Run them before you stop.\n${bullets(commands)}` : '';
}
