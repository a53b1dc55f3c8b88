import type { Clone } from '#shared/git/clone';
import type { Store } from '#shared/redis/store';
import type { UserRepository } from '../branch/user-repository.ts';
import { type Context, openRepository } from '../context.ts';
import type { Outline } from '../plan/outline.ts';
import { type Report, runReport } from '../report/report.ts';
import { type Snapshot, readSnapshot } from '../report/snapshot.ts';

/** The latest run or, before any, the plan. */
export interface Scene {
  report: Report;
  outline: Outline;
  snapshot: Snapshot | undefined;
}

const RUN_FRESH_MS = 500;
const PLAN_FRESH_MS = 3000;
/** GitHub limits requests. */
const GITHUB_PLAN_FRESH_MS = 60_000;

/** What the board shows. Any number of open pages share one reading. */
export class BoardSource implements AsyncDisposable {
  readonly context: Context;
  readonly store: Store;
  readonly readRun: () => Promise<Snapshot | undefined>;
  readonly #readPlan: () => Promise<Scene>;
  readonly #reports = new WeakMap<Snapshot, Report>();
  #repository: Promise<UserRepository> | undefined;

  constructor(context: Context, store: Store) {
    this.context = context;
    this.store = store;
    this.readRun = shared(RUN_FRESH_MS, () => readSnapshot(store));
    const isRemote = context.settings.tasks?.startsWith('github:');
    this.#readPlan = shared(isRemote ? GITHUB_PLAN_FRESH_MS : PLAN_FRESH_MS, () => readPlan(context));
  }

  async read(): Promise<Scene> {
    const snapshot = await this.readRun();
    if (!snapshot) return this.#readPlan();
    const report = this.#reports.get(snapshot) ?? runReport(snapshot);
    this.#reports.set(snapshot, report);
    return { report, outline: snapshot.outline, snapshot };
  }

  async clone(): Promise<Clone> {
    this.#repository ??= openRepository(this.context).catch((error: unknown) => {
      this.#repository = undefined;
      throw error;
    });
    return (await this.#repository).clone;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await (await this.#repository)?.[Symbol.asyncDispose]();
  }
}

async function readPlan(context: Context): Promise<Scene> {
  const [{ survey }, { planReport }] = await Promise.all([
    import('../plan/survey.ts'),
    import('../report/plan-report.ts'),
  ]);
  const surveyed = await survey(context, []);
  return { report: planReport(surveyed), outline: surveyed.plan.outline, snapshot: undefined };
}

/** Callers share a reading while it is under way, and for `freshMs` after. */
function shared<T>(freshMs: number, read: () => Promise<T>): () => Promise<T> {
  let reading: Promise<T> | undefined;
  const forgetLater = () => setTimeout(() => (reading = undefined), freshMs).unref();
  return () => (reading ??= read().finally(forgetLater));
}
