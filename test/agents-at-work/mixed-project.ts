import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { type ProjectOptions, createProject } from '../support/project.ts';

/** A project whose script plays several agents under `auto`, with equal weights. It gets its name in `$AGENT`. */
export function createMixedProject(names: string[], options: ProjectOptions = {}) {
  const mix = Object.fromEntries(names.map((name) => [name, 1]));
  const config = { write_agent: 'auto', read_agent: 'auto', agent_mix: mix, ...options.config };
  const project = createProject({ ...options, config });
  const note = 'echo "$AGENT $SLUICE_ROLE $SLUICE_TASK_ID $SLUICE_CANDIDATE" >> "$SHARED/played"';
  const command = (name: string) => [
    'env',
    `AGENT=${name}`,
    'sh',
    '-c',
    `${note}; . "$0"`,
    join(project.shared, 'agent.sh'),
  ];
  const agents = Object.fromEntries(names.map((name) => [name, { command: command(name) }]));
  project.commit({ 'sluice.yaml': stringify({ ...parse(project.read('sluice.yaml')), agents }) });

  /** Every lane that has started. */
  const played = () =>
    (project.has('played') ? project.readShared('played').trimEnd().split('\n') : []).map((line) => {
      const [agent, role, task, candidate] = line.split(' ');
      return { agent, role, task, candidate };
    });
  return { ...project, played };
}
