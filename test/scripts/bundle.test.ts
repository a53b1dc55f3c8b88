import { expect, test } from 'vitest';
import { bundle } from '../../scripts/bundle.mjs';

test('no lazy import works from source and fails once bundled', async () => {
  expect(await bundle()).toEqual([]);
});
