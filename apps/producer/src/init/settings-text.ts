import { stringify } from 'yaml';
import type { Proposal } from './propose.ts';

/** A short sluice.yaml. What was not found, or not confirmed, is there as a comment. */
export function settingsText({ settings, unconfirmed, agents }: Proposal, schemaPath: string | undefined): string {
  const { tasks, tasks_tag, setup, validate, copy, keep } = settings;
  const sections = [
    schemaPath ? [`# yaml-language-server: $schema=${schemaPath}`] : [],
    ['# The backlog: a file, a folder or github:<label>.', tasks ? yaml({ tasks, tasks_tag }) : '# tasks: tasks.md'],
    list('Prepares a slot: once, and again when a lockfile changes.', { setup }),
    validate.length > 0
      ? list('No work lands unless these pass.', { validate })
      : ['# No work lands unless these pass.', '# validate: [make test]'],
    list('Ignored files that each slot gets. Agents can read them; they are never committed.', { copy }),
    list("Build output that survives a slot's reset.", { keep }),
    allowances(settings.allow_commands, unconfirmed),
    agentChoice(agents.flatMap(({ name, ready }) => (ready ? name : []))),
    ['# A run ends after 5 tasks. To go through the whole backlog:', '# max_iterations: infinite'],
  ];
  return `${sections.flatMap((lines) => (lines.length > 0 ? lines.join('\n') : [])).join('\n\n')}\n`;
}

function allowances(allowed: string[], unconfirmed: string[]): string[] {
  if (allowed.length + unconfirmed.length === 0) return [];
  return [
    "# What the backlog's own commands may start with. A task that needs any other is deferred.",
    ...(unconfirmed.length > 0 ? ['# Uncomment those that you trust.'] : []),
    // With the key in place, one "#" is all that the user has to remove.
    allowed.length > 0 ? yaml({ allow_commands: allowed }) : 'allow_commands:',
    ...unconfirmed.map((start) => `  # ${yaml([start])}`),
  ];
}

function agentChoice(ready: string[]): string[] {
  const [writer] = ready;
  if (writer) {
    return [
      `# Sluice chooses among the agents that are logged in (found: ${ready.join(', ')}). To choose yourself:`,
      `# ${yaml({ write_agent: writer })}`,
      `# ${yaml({ read_agent: ready.at(-1) })}`,
    ];
  }
  return [
    '# Sluice uses claude and codex once they are logged in. To use any other CLI:',
    '# agents: { mine: { command: [./my-agent] } }',
    '# write_agent: mine',
    '# read_agent: mine',
  ];
}

const list = (comment: string, entry: Record<string, string[]>): string[] =>
  Object.values(entry).flat().length > 0 ? [`# ${comment}`, yaml(entry)] : [];

const yaml = (value: unknown): string => stringify(value, { lineWidth: 0 }).trimEnd();
