// Behind npm start, test, test:watch and bench: installs what is missing, then does the job with any further arguments.
import { spawnSync } from 'node:child_process';
import { constants } from 'node:os';
import { installModules } from './install-modules.mjs';
import { installPrograms } from './install-programs.mjs';
import { fail, root } from './shell.mjs';

const [job, ...args] = process.argv.slice(2);
const node = process.execPath;
const build = [node, 'scripts/bundle.mjs'];
const check = (script) => ['npm', 'run', '--silent', script];

const { needs, steps } = {
  start: { needs: ['start'], steps: [build, [node, 'examples/demo.mjs', ...args]] },
  bench: { needs: ['start'], steps: [build, [node, 'bench/main.mjs', ...args]] },
  test: { needs: ['start', 'test'], steps: [check('lint'), check('typecheck'), ['vitest', 'run', ...args]] },
  watch: { needs: ['start', 'test'], steps: [['vitest', 'watch', ...args]] },
}[job];

installModules();
installPrograms(needs);

// Ctrl-C reaches the step too. Outliving it lets the step clean up before the prompt returns.
process.on('SIGINT', () => {});
for (const [program, ...rest] of steps) {
  const { status, signal, error } = spawnSync(program, rest, { cwd: root, stdio: 'inherit' });
  if (error) fail(`could not run ${program}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 128 + constants.signals[signal]);
}
