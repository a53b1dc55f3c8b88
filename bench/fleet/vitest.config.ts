import { defineConfig } from 'vitest/config';
import tests from '../../vitest.config.ts';

// The measurements use the tests' harness, which needs vitest to clean up.
export default defineConfig({ test: { ...tests.test, include: ['bench/fleet/costs.ts'], testTimeout: 900_000 } });
