import { OutputTail } from '#shared/output-tail';
import type { Validation } from '#shared/protocol/evidence';
import type { TaskCard } from '#shared/protocol/jobs';
import { projectCommands } from '#shared/roles';
import type { RunSettings } from '#shared/settings/schema';
import { digestOf, printable, shellWord, tail } from '#shared/text';
import type { Journal } from '../journal.ts';
import type { Workshop } from '../site.ts';
import type { Slot } from '../slots/slot.ts';

export interface Command {
  text: string;
  argv: string[];
  digest: string;
}

/** Where commands run, and for whom. */
export interface Stage {
  workshop: Workshop;
  slot: Slot;
  journal: Journal;
  signal: AbortSignal;
  env?: Record<string, string>;
}

const OUTPUT_KEPT = 8000;
const PASSING_OUTPUT_KEPT = 2000;

const command = (text: string, argv: string[]): Command => ({ text, argv, digest: digestOf(...argv) });

/** Commands from sluice.yaml are the user's own, and run in a shell. */
export const inShell = (line: string): Command => command(line, ['/bin/sh', '-c', line]);

/** The project's commands and then those of the tasks, which run without a shell. None runs twice. */
export function validationCommands(settings: RunSettings, tasks: readonly TaskCard[]): Command[] {
  const project = projectCommands(settings).map(inShell);
  const own = settings.validation ? tasks.flatMap((task) => task.validate) : [];
  const byText = new Map(project.map((one) => [one.text, one]));
  for (const words of own) {
    const text = words.map(shellWord).join(' ');
    if (!byText.has(text)) byText.set(text, command(text, words));
  }
  return [...byText.values()];
}

/** Runs commands in order until one fails. Throws the signal's reason if it is aborted. */
export async function runCommands(
  stage: Stage,
  kind: 'setup' | 'validation',
  commands: Command[],
): Promise<Validation> {
  const { workshop, slot, signal, env } = stage;
  await using log = stage.journal({ phase: kind, running: true });
  // Longer than what is kept, so that no secret is cut in two before it is redacted.
  const output = new OutputTail(4 * OUTPUT_KEPT);
  const onOutput = (text: string) => {
    output.write(text);
    log.write(text);
  };
  const kept = async (length: number) => tail(printable(await workshop.privacy.redact(output.text)), length);

  const counted = { ran: true, command_count: commands.length };
  for (const { text, argv } of commands) {
    onOutput(`$ ${text}\n`);
    const { exitCode } = await workshop.runnerFor(slot)({ argv, env, signal, purpose: { kind }, onOutput });
    signal.throwIfAborted();
    if (exitCode !== 0)
      return { ...counted, passed: false, returncode: exitCode, command: text, output: await kept(OUTPUT_KEPT) };
  }
  return { ...counted, passed: true, returncode: 0, output: await kept(PASSING_OUTPUT_KEPT) };
}
