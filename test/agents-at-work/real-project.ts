import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { startRealClis } from '../support/models/real-clis.ts';
import type { ModelRequest, Reply, Script } from '../support/models/script.ts';
import { type ProjectOptions, SLUICE, createProject, documentOf } from '../support/project.ts';

export const CLIS = ['codex', 'claude'] as const;

export const APPROVED: Reply = { verdict: { verdict: 'approved', summary: 'Fine.', findings: [] } };

/** Takes back every setting that `createProject` changes. */
export const DEFAULT_SETTINGS = {
  agents: undefined,
  write_agent: undefined,
  read_agent: undefined,
  max_iterations: undefined,
  sandbox: undefined,
  sandbox_writable: undefined,
};

export const only = (agent: string) => ({ write_agent: agent, read_agent: agent });

export const taskOf = ({ prompt }: ModelRequest) => /^## Task (\w+):/m.exec(prompt)![1];

/** Writes one file for each task, and approves everything. */
export const diligent = (request: ModelRequest): Reply => {
  if (request.wantsVerdict) return APPROVED;
  return request.toolOutputs.length === 0 ? { run: `echo done > ${taskOf(request)}.txt` } : { say: 'Done.' };
};

/** A project with default settings, whose `sluice` finds the real CLIs and can reach only their scripted model. */
export async function createRealProject(model: Script, options: ProjectOptions = {}) {
  const clis = await startRealClis(model);
  onTestFinished(() => clis.close());
  const project = createProject({ ...options, config: { ...DEFAULT_SETTINGS, ...options.config } });
  copyFileSync(join(project.userHome, '.gitconfig'), join(clis.home, '.gitconfig'));

  function start(...args: string[]) {
    const [program, ...rest] = clis.inside([process.execPath, SLUICE, ...args]);
    const env = { ...project.env, ...clis.env };
    const child = execa(program, rest, { cwd: project.root, env, extendEnv: false, stdin: 'ignore', reject: false });
    onTestFinished(async () => {
      child.kill('SIGKILL');
      await child;
    });
    return child;
  }

  const { git, landed, root, read } = project;
  const json = async (...args: string[]) => documentOf(await start(...args, '--json'));
  return { clis, requests: clis.requests, git, landed, root, read, start, json };
}
