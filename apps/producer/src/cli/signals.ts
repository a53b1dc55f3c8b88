export const CTRL_C = 'stopped with Ctrl-C';

const REASONS = {
  SIGINT: CTRL_C,
  SIGTERM: 'stopped by SIGTERM',
  SIGHUP: 'stopped because its terminal closed',
} as const;

/** Aborted, with a reason to report, when a person or the system asks this process to end. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  // Later signals change nothing: npm passes Ctrl-C on a second time, and saving the work takes only a moment.
  for (const [name, reason] of Object.entries(REASONS)) process.on(name, () => controller.abort(reason));
  return controller.signal;
}
