import { spawnSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { APPROVE, REJECT, documentOf, taskIn } from '../support/project.ts';
import { createOmcProject } from './omc-project.ts';

const WRITE = 'echo "worker $N" > work.txt';
/** Stays, with a child, and notes the processes that have to end: both of them and the tmux server. */
const LINGER = `sleep 600 & echo $! >> "$SHARED/pids"
  p=$$; until ps -o comm= -p $p | grep -q tmux; do p=$(ps -o ppid= -p $p); done; echo $p >> "$SHARED/pids"
  echo >> "$SHARED/lingering"`;

const survivors = (project) =>
  spawnSync('ps', ['-o', 'stat=,args=', '-p', project.lines('pids').join(',')], { encoding: 'utf8' })
    .stdout.split('\n')
    .filter((line) => line && !line.startsWith('Z'));

const savedWork = (project) => {
  const git = (...args) => project.git('--git-dir', project.folder('clone.git'), ...args);
  const refs = git('for-each-ref', '--format=%(refname)', 'refs/sluice/saved').split('\n');
  return [...new Set<string>(refs.map((ref) => git('show', `${ref}:work.txt`)))].toSorted();
};

describe('runner: omc', () => {
  test("each worker's diff, committed or not, is saved before the shutdown and can be picked", async () => {
    const project = createOmcProject(
      `grep -q 'Task t1' .omc/sluice-task.md && [ -e installed ] && ${WRITE}
      [ $N = 1 ] && git add work.txt && git commit -qm Mine
      ${LINGER}; finish completed; wait`,
      { files: { '.gitignore': 'installed\n' }, config: { setup: 'touch installed' } },
    );
    const report = await project.json('run');
    expect(taskIn(report, 't1')).toMatchObject({ reason: 'needs-selection', detail: expect.stringContaining('1, 2.') });
    expect(project.lines('shutdowns').toSorted()).toEqual(['worker 1', 'worker 2']);
    expect(project.lines('pids')).toHaveLength(6);
    expect(survivors(project)).toEqual([]);
    expect(project.lanes()).toEqual(['reviewer 0 t1', 'reviewer 0 t1']);

    await project.sluice('pick', 't1', '2');
    expect(await project.json('run')).toMatchObject({ completed_task_ids: ['t1'] });
    expect(project.git('diff', '--name-only', 'main', 'sluice/main')).toBe('tasks.yaml\nwork.txt');
  });

  test('a team of one is tried on a second agent, goes on as usual, and is repaired without omc', async () => {
    const project = createOmcProject(`${WRITE}; [ $N = 1 ] && finish failed || finish completed; sleep 600`, {
      config: { agent_mix: { gemini: 1, grok: 1 }, max_team_workers: 1 },
      reviewer: `if [ -e t1.txt ]; then ${APPROVE}; else echo "$PROMPT" > "$SHARED/prompt"; ${REJECT}; fi`,
    });
    expect(await project.json('run')).toMatchObject({ decision: 'drained' });
    expect(project.readShared('prompt')).toContain('My words');
    expect(project.lanes()).toEqual(['reviewer 0 t1', 'implementer 1 t1', 'reviewer 1 t1']);
    expect(project.git('show', 'sluice/main:work.txt')).toBe('worker 2');
  });

  test.for([
    { how: 'gives up', script: 'finish failed; sleep 600', detail: 'gave up. My excuse' },
    { how: 'dies', script: 'exit 1', detail: 'ended before its task did' },
  ])('a worker that $how is an agent error, and its work is kept', async ({ script, detail }) => {
    const project = createOmcProject(`${WRITE}; ${script}`, { config: { write_agent: 'gemini' } });
    const task = taskIn(await project.json('run'), 't1');
    expect(task).toMatchObject({ reason: 'agent-error', detail: expect.stringContaining(detail) });
    expect(project.git('show', `${task.branch}:work.txt`)).toBe('worker 1');
    expect(project.lines('shutdowns')).toEqual(['worker 1']);
    expect(survivors(project)).toEqual([]);
  });

  test.for(['SIGINT', 'SIGKILL'] as const)(
    'after %s nothing is left running, and the work is saved',
    async (signal) => {
      const project = createOmcProject(`${WRITE}; ${LINGER}; wait`);
      const run = project.start(['run', '--json']);
      await expect.poll(() => project.has('lingering') && project.readShared('lingering')).toBe('\n\n');
      expect(survivors(project)).toHaveLength(6);
      run.kill(signal);
      const ended = await run;
      if (signal === 'SIGINT') {
        expect(documentOf(ended)).toMatchObject({ decision: 'stopped', deferred_task_ids: [] });
        expect(survivors(project)).toEqual([]);
      } else {
        await expect.poll(() => survivors(project)).toEqual([]);
        await project.sluice('run', '--runner', 'single');
      }
      expect(savedWork(project)).toEqual(['worker 1', 'worker 2']);
    },
  );

  test("omc's own failure to start is the task's detail", async () => {
    const project = createOmcProject('');
    writeFileSync(join(project.bin, 'omc'), '#!/bin/sh\necho cli_binary_preflight_failed >&2; exit 1\n');
    expect(taskIn(await project.json('run'), 't1')).toMatchObject({
      reason: 'agent-error',
      detail: expect.stringContaining('cli_binary_preflight_failed'),
    });
  });
});

test('runner: omc refuses to start without omc_ack, and without omc', async () => {
  const project = createOmcProject('', { config: { omc_ack: false } });
  const refusal = (words: string) => ({ exitCode: 2, stderr: expect.stringContaining(words) });
  expect(await project.sluice('run')).toMatchObject(refusal('omc_ack: true'));
  rmSync(join(project.bin, 'omc'));
  expect(await project.sluice('run', '--omc-ack')).toMatchObject(refusal('npm install -g oh-my-claude-sisyphus'));
  expect(project.lanes()).toEqual([]);
});
