import { spawnSync } from 'node:child_process';
import { chmodSync, readFileSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { WRITE_A_FILE, createProject, someTasks, taskIn, waitFor } from '../support/project.ts';

const isRunning = (pid: string) =>
  /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', pid], { encoding: 'utf8' }).stdout.trim());

test("the user's files, index, branch, stash and config stay as they are", async () => {
  const project = createProject({
    tasks: someTasks(3),
    files: { tracked: 'one\n' },
    config: { validate: ['test ! -e t3.txt'], repairs: 0 },
    implementer: `git config core.hooksPath .husky; echo x >> tracked; git stash; git branch -f main; git tag v1; ${WRITE_A_FILE}`,
  });
  project.write({ tracked: 'stashed\n' });
  project.git('stash');
  project.write({ tracked: 'staged\n' });
  project.git('add', 'tracked');
  project.write({ tracked: 'edited\n', untracked: 'mine\n' });
  const state = () => ({
    files: readdirSync(project.root)
      .filter((name) => name !== '.git')
      .map((name) => [name, project.read(name)]),
    git: ['HEAD', 'config', 'index', 'logs/refs/stash', 'refs/heads/main'].map((name) =>
      readFileSync(join(project.root, '.git', name), 'hex'),
    ),
    indexTime: statSync(join(project.root, '.git/index')).mtimeMs,
    others: project.git('worktree', 'list') + project.git('tag'),
  });
  const before = state();
  await project.json('plan');
  const report = await project.json('run');
  expect(report.decision).toBe('partial');
  expect(report.warnings.join()).toContain('tracked, untracked');
  expect(state()).toEqual(before);
  expect(project.git('show', 'sluice/main:tracked')).toBe('one');
});

test('capture takes the whole difference, whatever the agent did with git, and runs no hook', async () => {
  const project = createProject({
    files: { '.gitignore': '*.gen\n', gone: 'x' },
    implementer: `git checkout -qb side; echo a > committed; echo f > forced.gen; git add committed; git add -f forced.gen; git commit -qm a
      git checkout -q --detach; git rm -q gone; git commit -qm b
      echo u > untracked; echo i > ignored.gen
      hooks=$(git rev-parse --git-dir)/hooks; mkdir $hooks; printf '#!/bin/sh\\nexit 1' > $hooks/pre-commit; chmod +x $hooks/pre-commit
      echo "gitdir: $SHARED/../repo/.git" > .git`,
  });
  const hook = '#!/bin/sh\ntouch "$SHARED/hook"; exit 1';
  project.write({ '.git/hooks/reference-transaction': hook });
  chmodSync(join(project.root, '.git/hooks/reference-transaction'), 0o755);
  const { commit } = taskIn(await project.json('run'), 't1');
  expect(project.git('diff', '--name-status', 'main', commit)).toBe(
    'A\tcommitted\nA\tforced.gen\nD\tgone\nA\tuntracked',
  );
  expect(project.git('rev-parse', `${commit}^`)).toBe(project.git('rev-parse', 'main'));
  expect(project.has('hook')).toBe(false);
});

test('commits and stashes that the agent left behind are saved too', async () => {
  const project = createProject({
    implementer:
      'base=$(git rev-parse HEAD); echo a > left; git add left; git commit -qm a; git checkout -q $base; echo b > stashed; git add stashed; git stash -q',
  });
  expect(taskIn(await project.json('run'), 't1').reason).toBe('no-change');
  const saved = project.git(
    '--git-dir',
    project.folder('clone.git'),
    'log',
    '-m',
    '--name-only',
    '--format=',
    '--glob=refs/sluice/saved',
  );
  expect(saved.split('\n')).toEqual(expect.arrayContaining(['left', 'stashed']));
});

test('work that cannot be saved leaves its slot untouched, also in later runs', async () => {
  const project = createProject({
    tasks: someTasks(2),
    config: { concurrency: 1 },
    implementer: `${WRITE_A_FILE}; if [ $SLUICE_TASK_ID = t1 ]; then git init -q nested; echo precious > nested/file; git -C nested add file; git -C nested commit -qm x; fi`,
  });
  const report = await project.json('run');
  expect(report.completed_task_ids).toEqual(['t2']);
  expect(taskIn(report, 't1').reason).toBe('recovery');
  const [, tree] = /untouched in (.*)/.exec(taskIn(report, 't1').detail)!;
  project.script({});
  expect((await project.json('run')).warnings.join()).toContain(tree);
  expect(readFileSync(join(tree!, 'nested/file'), 'utf8')).toBe('precious\n');
});

test('setup runs once per slot and when its inputs change; copy and keep survive, and the rest does not', async () => {
  const project = createProject({
    tasks: someTasks(4),
    files: {
      '.gitignore': '.env\n.local\n.cache\ndeps\n*.tmp\n',
      '.env': 'A=1\n',
      '.local': 'B\n',
      '.worktreeinclude': '.local\n',
      'package-lock.json': '1\n',
    },
    config: {
      order: 'strict',
      setup: 'echo ran >> "$SHARED/setups"; mkdir deps; cp package-lock.json deps/version',
      copy: ['.env'],
      keep: ['.cache'],
      validate: ['cmp package-lock.json deps/version'],
    },
    implementer: `echo $(cat .env .local deps/version .cache/* *.tmp) >> "$SHARED/seen"
      mkdir -p .cache; echo $SLUICE_TASK_ID > .cache/last; echo junk > junk.tmp; echo changed > .env; ${WRITE_A_FILE}
      if [ $SLUICE_TASK_ID = t2 ]; then echo 2 > package-lock.json; fi
      if [ $SLUICE_TASK_ID = t4 ]; then rm junk.tmp; echo '!.env' > .gitignore; fi`,
  });
  expect(await project.json('run', '--max-iterations', '3')).toMatchObject({ decision: 'limit-reached' });
  expect(await project.json('run')).toMatchObject({ decision: 'drained' });
  expect(project.readShared('seen')).toBe('A=1 B 1\nA=1 B 1 t1\nA=1 B 2 t2\nA=1 B 2 t3\n');
  expect(project.readShared('setups')).toBe('ran\nran\n');
  expect(project.git('ls-tree', '--name-only', 'sluice/main')).not.toMatch(/\.env|\.local|\.cache|deps/);
});

test('submodules are initialised, and a dirty one is a recovery', async () => {
  const library = createProject({ files: { 'lib.txt': 'library\n' } });
  const project = createProject({
    tasks: someTasks(3),
    config: { concurrency: 1, validate: ['grep -q library vendor/lib.txt'] },
    implementer:
      'cp vendor/lib.txt $SLUICE_TASK_ID.txt; if [ $SLUICE_TASK_ID = t2 ]; then echo edit >> vendor/lib.txt; fi',
  });
  project.git('-c', 'protocol.file.allow=always', 'submodule', 'add', library.root, 'vendor');
  project.git('commit', '-m', 'Add a submodule');
  const report = await project.json('run');
  expect(report.completed_task_ids).toEqual(['t1', 't3']);
  expect(taskIn(report, 't2')).toMatchObject({ reason: 'recovery', detail: expect.stringContaining('vendor') });
  expect(project.git('show', 'sluice/main:t3.txt')).toBe('library');
});

test("eight slots are made at once while the user's config is locked, each with a number of its own", async () => {
  const tasks = someTasks(8);
  const project = createProject({
    tasks,
    implementer: `mkdir "$SHARED/slot-$SLUICE_SLOT" || exit 1; touch "$SHARED/$SLUICE_TASK_ID"; ${WRITE_A_FILE}
      ${tasks.map(({ id }) => waitFor(id)).join('; ')}; git add -A && git commit -qm work`,
  });
  project.write({ '.git/config.lock': '' });
  expect((await project.json('run', '-x', '8')).completed_task_ids).toHaveLength(8);
  expect(readFileSync(join(project.userHome, '.gitconfig'), 'utf8')).toBe(
    '[user]\n\tname = Test\n\temail = test@example.com\n',
  );
});

test('a child that holds stdout open, or a prompt for input, hangs nothing, and no process outlives its lane', async () => {
  const daemon = `node -e "const child = require('child_process').spawn('sleep', ['600'], { detached: true, stdio: 'inherit' }); child.unref(); fs.appendFileSync('$SHARED/pids', child.pid + ' ')"`;
  const project = createProject({
    tasks: someTasks(2),
    implementer: `read answer; ${daemon}; sleep 600 & printf '%s ' $! >> "$SHARED/pids"; ${WRITE_A_FILE}; [ $SLUICE_TASK_ID = t1 ] || sleep 600`,
  });
  const report = await project.json('run', '--timeout-seconds', '8');
  expect(report).toMatchObject({ completed_task_ids: ['t1'], deferred_task_ids: ['t2'] });
  const pids = project.readShared('pids').trim().split(' ');
  expect(pids).toHaveLength(4);
  expect(pids.filter(isRunning)).toEqual([]);
});
