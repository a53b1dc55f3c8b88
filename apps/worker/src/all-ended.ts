/** Like Promise.all, but it throws only once all have ended, so that no lane is still in a slot that is given back. */
export async function allEnded<T>(promises: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(promises);
  return Promise.all(promises);
}
