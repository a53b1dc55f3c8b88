import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from './project.ts';

const TOOLS = 'git sh cat sleep touch mkdir env ps du find chmod script bwrap sandbox-exec redis-server valkey-server';

/**
 * Gives a project a PATH with only the usual tools and these shell scripts, so that it finds no agent of this
 * machine and takes no real lock against sleep.
 */
export function ownPath(project: Project, scripts: Record<string, string> = {}): void {
  const bin = join(project.scratch, 'bin');
  mkdirSync(bin);
  const found = execFileSync('sh', ['-c', `for name in ${TOOLS}; do command -v $name; done; true`], {
    encoding: 'utf8',
  });
  for (const path of [process.execPath, ...found.split('\n').filter(Boolean)]) {
    const name = path.split('/').at(-1)!;
    if (!(name in scripts)) symlinkSync(path, join(bin, name));
  }
  for (const [name, script] of Object.entries(scripts))
    writeFileSync(join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  project.env.PATH = bin;
}
