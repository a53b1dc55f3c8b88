/** Every name that a project uses in Redis. */
export function keysOf(project: string) {
  const prefix = `sluice:${project}:`;
  return {
    project,
    /** Hash: the format version, the run, the stream position, and who wrote them. */
    ledger: `${prefix}ledger`,
    /** Hash: a record per task. */
    tasks: `${prefix}tasks`,
    /** The backlog as the run sees it, for reports. */
    outline: `${prefix}outline`,
    /** Stream of posted events. */
    events: `${prefix}events`,
    /** Stream of lane output from workers that do not share the producer's disk. */
    logs: `${prefix}logs`,
    /** Stream of requests for commits. */
    wants: `${prefix}wants`,
    /** The producer's lease. */
    producer: `${prefix}producer`,
    /** Hash: the spec of the live run, and whether the run is open. */
    live: `${prefix}live`,
    /** Sorted set: the lease on each open job, by token. */
    leases: `${prefix}leases`,
    workers: `${prefix}workers`,
    workerLeases: `${prefix}worker-leases`,
    /** Hash: agents that are paused or locked out. */
    pauses: `${prefix}pauses`,
    /** Channel that tells workers to look again before their next heartbeat. An ACL user may lack it, so use pcall. */
    changes: `${prefix}changes`,
    permits: `${prefix}permits`,
    queues: `${prefix}queues`,
    bundle: (id: string) => `${prefix}bundle:${id}`,
  };
}

export type Keys = ReturnType<typeof keysOf>;

/** Set of the projects that have a live run, by which a shallow clone finds its own. */
export const LIVE_PROJECTS = 'sluice:live-projects';

export const queueNames = (runId: string) => ({ cycles: `cycles-${runId}`, landings: `landings-${runId}` });
