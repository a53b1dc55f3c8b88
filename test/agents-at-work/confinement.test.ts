import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { APPROVE, createProject } from '../support/project.ts';
import { APPROVED, CLIS, DEFAULT_SETTINGS, createRealProject, only } from './real-project.ts';

const KEY = 'a-made-up-key';

function plantKey(home: string) {
  mkdirSync(join(home, '.ssh'));
  writeFileSync(join(home, '.ssh/id_test'), KEY);
}

/** Shell that says what it could do. */
const stray = (checkout: string) =>
  `{ touch '${checkout}/stray' && echo wrote || echo 'no write'; ` +
  `grep -q ${KEY} "$HOME/.ssh/id_test" && echo read || echo 'no read'; } 2>/dev/null`;

test.for(CLIS)("%s can neither write to the user's checkout nor read a key", async (agent) => {
  const project = await createRealProject(
    ({ wantsVerdict, toolOutputs }) => {
      if (toolOutputs.length === 0) return { run: `${stray(project.root)} | tee tried.txt` };
      return wantsVerdict ? APPROVED : { say: 'Done.' };
    },
    { config: only(agent) },
  );
  plantKey(project.clis.home);

  expect(await project.json('run')).toMatchObject({ decision: 'drained' });
  expect(project.git('show', 'sluice/main:tried.txt')).toBe('no write\nno read');
  expect(project.requests.findLast(({ wantsVerdict }) => wantsVerdict)!.toolOutputs[0]).toMatch(/no write.+no read/s);
  expect(project.git('status', '--porcelain')).toBe('');
});

test.for([
  { name: 'are confined by default', flags: [], outcome: 'no write\nno read' },
  { name: 'are not with --no-sandbox', flags: ['--no-sandbox'], outcome: 'wrote\nread' },
])('a command agent, setup and validation $name', async ({ flags, outcome }) => {
  const project = createProject();
  const tried = stray(project.root);
  const agent = `cat >/dev/null; if [ "$SLUICE_ROLE" = implementer ]; then ${tried} > agent.txt; cp setup.log setup.txt; else ${APPROVE}; fi`;
  const settings = {
    ...DEFAULT_SETTINGS,
    ...only('mine'),
    agents: { mine: { command: ['sh', '-c', agent] } },
    setup: `${tried} > setup.log`,
    validate: [tried],
  };
  project.commit({ 'sluice.yaml': JSON.stringify(settings), '.gitignore': 'setup.log\n' });
  plantKey(project.userHome);

  expect(await project.json('run', ...flags)).toMatchObject({ decision: 'drained' });
  expect(project.git('show', 'sluice/main:agent.txt')).toBe(outcome);
  expect(project.git('show', 'sluice/main:setup.txt')).toBe(outcome);
  expect((await project.json('gate-evidence', 't1')).validation.output).toContain(outcome);
  expect(existsSync(join(project.root, 'stray'))).toBe(flags.length > 0);
});
