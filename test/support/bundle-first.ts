import { bundle } from '../../scripts/bundle.mjs';

// Tests run the built program, so it has to match the source.
export default async function bundleFirst() {
  await bundle();
}
