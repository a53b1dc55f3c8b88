import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { expectAll, inArena } from '../harness/arena.mjs';
import { PACKAGE_ROOT } from '../harness/folders.mjs';
import { doTheTask, titleOf } from '../harness/tasks.mjs';

export const sluice = { name: 'Sluice', run: (work) => inArena((arena) => drain(arena, work)) };

export const sandboxedSluice = {
  name: 'Sluice, sandbox on',
  run: (work) => sluice.run({ ...work, settings: { ...work.settings, sandbox: true } }),
};

/** One `sluice run` from cold: no slot, clone or Redis exists yet. `watch` gets the process as it starts. */
export async function drain(arena, work, watch = async () => ({})) {
  setUpSluice(arena, work);
  const run = startSluice(arena, ['run']);
  const [{ seconds, endedAt }, watched] = await Promise.all([run.succeeded(), watch(run)]);
  checkSluice(arena, work.tasks);
  const firstStart = Math.min(...arena.spans(work.tasks).map(({ start }) => start));
  return { seconds, sinceFirstAgent: endedAt - firstStart, installs: arena.lines('installs').length, ...watched };
}

export function setUpSluice(arena, work) {
  const agent = arena.script('agent', agentScript(arena.shared, work.inAgent));
  const settings = {
    tasks: 'tasks.yaml',
    agents: { script: { command: [agent] } },
    write_agent: 'script',
    read_agent: 'script',
    max_iterations: 0,
    concurrency: work.atOnce,
    sandbox: false,
    sandbox_writable: [arena.shared],
    setup: work.setup?.(arena),
    ...work.settings,
  };
  const entries = work.tasks.map((task) => {
    const needs = task.needs?.length > 0 ? `    depends_on: [${task.needs.join(', ')}]\n` : '';
    return `  - id: ${task.id}\n    title: ${titleOf(task)}\n${needs}`;
  });
  arena.checkOut(work, { 'sluice.yaml': stringify(settings), 'tasks.yaml': `tasks:\n${entries.join('')}` });
  arena.cleanUps.push(() => endEmbeddedRedis(homeOf(arena)));
}

/** Like the peers' script, it starts one process to read its prompt. */
const agentScript = (shared, extra) => `cat > /dev/null
if [ "$SLUICE_ROLE" = implementer ]; then
set -- $SLUICE_TASK_TITLE
${doTheTask(shared, extra)}
else
echo "$SLUICE_TASK_ID" >> "${shared}/reviews"
echo '{"verdict": "approved", "summary": "Fine.", "findings": []}'
fi`;

export const startSluice = (arena, args, { cwd, env } = {}) =>
  arena.start([process.execPath, join(PACKAGE_ROOT, 'dist/sluice.js'), ...args], {
    cwd,
    env: { SLUICE_HOME: homeOf(arena), ...env },
  });

export function checkSluice(arena, tasks, branch = 'sluice/main') {
  arena.checkResults(tasks, [branch]);
  const reviewed = new Set(arena.lines('reviews'));
  expectAll(tasks, 'were not reviewed', ({ id }) => reviewed.has(id));
}

const homeOf = (arena) => join(arena.folder, 'home');

/** It would linger for some seconds, and compact its data during the next contestant's turn. */
function endEmbeddedRedis(home) {
  for (const project of existsSync(home) ? readdirSync(home) : []) {
    const folder = join(home, project, 'redis');
    // A server that has ended leaves no socket, and its id may be another process's by now.
    if (!existsSync(join(folder, 'redis.sock'))) continue;
    try {
      process.kill(JSON.parse(readFileSync(join(folder, 'server.json'), 'utf8')).pid, 'SIGKILL');
    } catch {
      // It has just ended.
    }
  }
}
