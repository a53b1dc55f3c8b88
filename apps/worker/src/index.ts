// All that the producer may use of the worker.
export type { Journal } from './journal.ts';
export { hire, probeAgents } from './lanes/hire.ts';
export { environmentFor } from './process/environment.ts';
export { createSandbox } from './sandbox/sandbox.ts';
export { lowDisk } from './serve/admission.ts';
export { Worker } from './serve/worker.ts';
export { type Site, type Workshop, openSite, openWorkshop } from './site.ts';
export { type CommitCheck, checkCommit } from './validation/check-commit.ts';
