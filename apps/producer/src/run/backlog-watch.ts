import { readdirSync, statSync } from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';
import { messageOf } from '#shared/errors';
import type { Plan } from '../plan/plan.ts';

const GITHUB_POLL_MS = 60_000;

/** Notices edits to the backlog during a run. */
export class BacklogWatch {
  readonly #root: string;
  readonly #replan: () => Promise<Plan>;
  #version: string;

  constructor(root: string, plan: Plan, replan: () => Promise<Plan>) {
    this.#root = root;
    this.#replan = replan;
    this.#version = this.#versionOf(plan);
  }

  /** A new plan if the backlog has changed, or a warning if it cannot be read any more. */
  async look(plan: Plan): Promise<{ plan: Plan } | { warning: string } | undefined> {
    const version = this.#versionOf(plan);
    if (version === this.#version) return undefined;
    this.#version = version;
    try {
      return { plan: await this.#replan() };
    } catch (error) {
      return { warning: `An edit to the backlog was not picked up: ${messageOf(error)}` };
    }
  }

  #versionOf({ backlog: { source, paths } }: Plan): string {
    if (source.startsWith('github:')) return String(Math.floor(performance.now() / GITHUB_POLL_MS));
    return (isAbsolute(source) ? [source] : paths).map((path) => stampOf(resolve(this.#root, path))).join();
  }
}

function stampOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats?.isDirectory())
    return readdirSync(path)
      .map((name) => stampOf(join(path, name)))
      .join();
  return `${stats?.ctimeMs} ${stats?.size}`;
}
