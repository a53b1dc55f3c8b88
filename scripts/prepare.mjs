// npm runs this after `npm ci`, before `npm pack`, and for an install from git, where it may not have installed anything.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { installModules } from './install-modules.mjs';
import { root } from './shell.mjs';

installModules();
const { bundle } = await import('./bundle.mjs');
// Chunks of earlier builds would end up in the package.
rmSync(join(root, 'dist'), { recursive: true, force: true });
await bundle();
