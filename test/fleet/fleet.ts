import { execFileSync } from 'node:child_process';
import { Redis } from 'ioredis';
import { expect, onTestFinished } from 'vitest';
import { keysOf } from '#shared/redis/keys';
import { permitsInUse } from '#shared/redis/semaphore';
import { type Project, type ProjectOptions, createProject } from '../support/project.ts';
import { type LocalRedisOptions, startLocalRedis } from '../support/redis.ts';

export const LEASE_SECONDS = 4;

export type Machine = ReturnType<Project['clone']>;
export type Sluice = ReturnType<Project['start']>;

/** A project whose commands all use one Redis over TCP. */
export async function createFleet(options: ProjectOptions = {}, redisOptions?: LocalRedisOptions) {
  const redis = await startLocalRedis(redisOptions);
  const client = new Redis(redis.url, { maxRetriesPerRequest: null, retryStrategy: () => 50 }).on('error', () => {});
  onTestFinished(() => {
    client.disconnect();
    return redis.stop();
  });
  const project = createProject({ ...options, config: { lease_seconds: LEASE_SECONDS, ...options.config } });
  project.env.SLUICE_REDIS_URL = redis.url;
  const keys = keysOf(project.git('rev-parse', 'HEAD').slice(0, 12));

  function machine(name: string, ...cloneFlags: string[]): Machine {
    const clone = project.clone(name, ...cloneFlags);
    Object.assign(clone.env, { SLUICE_REDIS_URL: project.env.SLUICE_REDIS_URL, MACHINE: name });
    // A worker gets nothing through git's own transport.
    clone.git('remote', 'remove', 'origin');
    return clone;
  }

  return {
    project,
    redis,
    client,
    keys,
    machine,
    /** A worker in a new clone. */
    worker: (name: string, ...flags: string[]) => machine(name).start(['worker', ...flags]),
    /** The run as the ledger has it. */
    storedRun: async () => JSON.parse((await client.hget(keys.ledger, 'run')) || '{}'),
    permits: () => permitsInUse(client, keys.permits),
  };
}

export const untilSaid = (sluice: Sluice, text: string) => expect.poll(sluice.said).toContain(text);

/** The command lines of the project's scripted agents that are running. */
export const agentsOf = (project: Project): string[] =>
  execFileSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8' })
    .split('\n')
    .filter((line) => line.includes(`${project.shared}/agent.sh`));

/** What a machine's own clone has saved of a file, over all attempts. */
export function savedVersions(machine: Pick<Machine, 'git' | 'folder'>, path: string): string[] {
  const git = (...args: string[]) => machine.git('--git-dir', machine.folder('clone.git'), ...args);
  const commits = git('for-each-ref', '--format=%(objectname)', 'refs/sluice/saved').split('\n').filter(Boolean);
  return commits.filter((commit) => git('ls-tree', commit, path)).map((commit) => git('show', `${commit}:${path}`));
}

export const idsOf = (tasks: { id: string }[]) => tasks.map(({ id }) => id).toSorted();

/** Writes half.txt and hangs. Given that file again, it finishes with rest.txt. */
export const HALF_THEN_REST = `if [ -e half.txt ]; then echo rest > rest.txt
  else echo half > half.txt; touch "$SHARED/half"; sleep 600; fi`;

export const untilShared = (project: Project, name: string) => expect.poll(() => project.has(name)).toBe(true);

export const textFilesOn = (project: Project, branch = 'sluice/main') =>
  project
    .git('ls-tree', '--name-only', branch)
    .split('\n')
    .filter((name) => name.endsWith('.txt'));
