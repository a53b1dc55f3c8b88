/** All that the watchdog needs to know. The worker sends it whole, as a line of JSON, whenever it changes. */
export interface WatchList {
  /** When the lanes must end unless another list has come, by `monotonicNow`. */
  deadline?: number;
  lanes: { mark: string; pid?: number }[];
}

/** Milliseconds on a clock that the machine's processes share and that nobody can set. */
export const monotonicNow = (): number => Number(process.hrtime.bigint() / 1_000_000n);
